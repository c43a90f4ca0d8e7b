#include "advisor/edit/helpers.h"

#include <string.h>

extern const char copy_helpers[];
extern const char graph_helpers[];
extern const char handle_helpers[];
extern const char kept_graph_helpers[];
extern const char pinned_helpers[];
extern const char pool_helpers[];
extern const char wait_helpers[];

struct expansion_context {
    struct arena *arena;
    const struct node *user;
    const char *own_name;
    struct helper_options options;
    const char *language;
};

bool code_sees_cuda(const struct program *program, const struct node *user)
{
    const struct function *function = user->function;
    if (user->flags & NODE_IS_THRUST || matches_any(function->source->path, "*.cu *.cuh"))
        return true;
    array_each (call, &program->calls) {
        if ((*call)->function->source == function->source &&
            ((*call)->flags & NODE_IS_LAUNCH ||
             (!(*call)->callee &&
              matches_any((*call)->name, "cu[A-Z]* cuda[A-Z]* cufft* cudnn* cublas* cusparse* cusolver*"))))
            return true;
    }
    return false;
}

static bool runs_on_device(const struct function *function, int depth)
{
    const int longest_chain = 8;
    bool is_reached = false;
    for (size_t i = 0; i < function->callers.count && !is_reached && depth < longest_chain; i++) {
        const struct node *call = function->callers.items[i];
        is_reached = call->flags & NODE_IS_LAUNCH || runs_on_device(call->function, depth + 1);
    }
    return is_reached;
}

const char *check_plain_helper_room(struct arena *arena, const struct program *program,
                                    const struct node *user)
{
    const struct function *function = user->function;
    const char *text = node_text(arena, function->body);
    const char *head = arena_substring(arena, text, strcspn(text, "{"));
    if (function->room_above == NO_ROOM || function->may_be_on_device || strstr(head, "__device__") ||
        strstr(head, "constexpr") || runs_on_device(function, 0))
        return arena_format(arena, "the code at %s cannot call a new function", node_place(arena, user));
    if (program->library_macro)
        return arena_format(arena, "the program's macro `%s` would change a new function too",
                            program->library_macro);
    return NULL;
}

const char *check_helper_room(struct arena *arena, const struct program *program, const struct node *user)
{
    if (!code_sees_cuda(program, user))
        return arena_format(arena, "CUDA may not be declared at %s", node_place(arena, user));
    return check_plain_helper_room(arena, program, user);
}

static const char *name_in_program(struct arena *arena, const struct node *user, const char *name)
{
    return unused_name(arena, user->function->source, &(text_edit_list){0}, name);
}

// Just after the name in its heading.
static const char *find_section(struct arena *arena, const char *name)
{
    const char *const files[] = {copy_helpers,   graph_helpers, handle_helpers, kept_graph_helpers,
                                 pinned_helpers, pool_helpers,  wait_helpers};
    const char *heading = arena_format(arena, "=== %s", name);
    for (size_t i = 0; i < COUNT_OF(files); i++) {
        const char *found = find_word(files[i], heading);
        if (found)
            return found + strlen(heading);
    }
    abort();
}

static bool has_tag(const struct expansion_context *context, const char *tag)
{
    if (tag[0] == '!')
        return !has_tag(context, tag + 1);
    return same_string(tag, context->language) ||
           (context->options.tags && find_word(context->options.tags, tag));
}

static const char *value_of(const struct expansion_context *context, const char *placeholder)
{
    if (starts_with(placeholder, "@@"))
        return arena_format(context->arena, "%s%s", context->own_name, placeholder + strlen("@@"));
    if (placeholder[0] == '@')
        return name_in_program(context->arena, context->user, placeholder + 1);
    for (const char *const *pair = context->options.values; pair && pair[0]; pair += 2) {
        if (same_string(pair[0], placeholder + 1))
            return pair[1];
    }
    return same_string(placeholder, SHARED_PLACEHOLDER) ? placeholder : context->options.value;
}

static void expand_line(const struct expansion_context *context, const char *line, struct text *lines)
{
    size_t tag_length = strcspn(line, " |");
    if (line[tag_length] == '|' && !has_tag(context, arena_substring(context->arena, line, tag_length)))
        return;
    line += line[tag_length] == '|' ? tag_length + 1 : 0;
    while (*line) {
        bool is_placeholder = *line == '@' || *line == '$';
        size_t length = is_placeholder ? 1 + strspn(line + 1, WORD_CHARACTERS "@") : strcspn(line, "@$");
        const char *piece = arena_substring(context->arena, line, length);
        text_append(lines, is_placeholder ? value_of(context, piece) : piece);
        line += length;
    }
    text_append(lines, "\n");
}

static const char *expand(struct expansion_context context, const char *section, const char *language)
{
    struct text lines = {0};
    context.language = language;
    for (; *section && !starts_with(section, "=== "); section = strchr(section, '\n') + 1)
        expand_line(&context, arena_substring(context.arena, section, strcspn(section, "\n")), &lines);
    const char *expanded = arena_string(context.arena, text_string(&lines));
    text_free(&lines);
    return expanded;
}

// A name in quotes is that of a weak reference.
bool helper_names_runtime(const struct helper *helper)
{
    return matches_any(helper->lines, "*[!\"]cuda[A-Z]*");
}

bool helper_names_driver(const struct helper *helper)
{
    return matches_any(helper->lines, "*CUresult* *CUdevice*");
}

const char *helper_add(struct arena *arena, helper_list *helpers, const struct node *user, const char *name,
                       struct helper_options options)
{
    const char *next = find_section(arena, name);
    const char *compiler = NULL;
    size_t first_needed = helpers->count;
    while (*next == ' ') {
        const char *word = arena_substring(arena, next + 1, strcspn(next + 1, " \n"));
        const char *bar = strchr(word, '|');
        if (word[0] == '+')
            compiler = word;
        else if (!bar || (options.tags &&
                          find_word(options.tags, arena_substring(arena, word, (size_t)(bar - word)))))
            helper_add(arena, helpers, user, bar ? bar + 1 : word,
                       (struct helper_options){options.tags, options.value});
        next += 1 + strlen(word);
    }
    struct expansion_context context = {
        arena, user, name_in_program(arena, user, options.own_name ? options.own_name : name), options};
    array_push(helpers, (struct helper){user->function, context.own_name, expand(context, next + 1, "c++"),
                                        compiler ? "" : expand(context, next + 1, "c"),
                                        compiler && same_string(compiler, "+nvcc")});
    struct helper *own = array_last(helpers);
    for (const struct helper *part = helpers->items + first_needed; part <= own; part++)
        own->needs_cuda |= part->needs_nvcc || helper_names_runtime(part) || helper_names_driver(part);
    return context.own_name;
}

const struct helper *helper_named(const helper_list *helpers, const char *name)
{
    const struct helper *found = NULL;
    array_each (helper, helpers) {
        if (same_string(helper->name, name) && (!found || helper->replaces_earlier))
            found = helper;
    }
    return found;
}
