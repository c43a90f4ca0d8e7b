#include "advisor/edit/helpers.h"

#include <string.h>

#include "support/path.h"

extern const char copy_helpers[];
extern const char pinned_helpers[];
extern const char pool_helpers[];

struct expansion_context {
    struct arena *arena;
    const struct node *user;
    const char *own_name;
    struct helper_options options;
};

// Only nvcc includes the runtime's header unasked.
static bool sees_cuda(const struct program *program, const struct node *user)
{
    const struct function *function = user->function;
    if (user->flags & NODE_IS_THRUST ||
        (user->kind == NODE_CALL && !user->callee && matches_any(user->name, "cu[A-Z]*")))
        return true;
    if (matches_any(function->source->path, "*.cu *.cuh"))
        return true;
    array_each (call, &program->calls) {
        const struct function *caller = (*call)->function;
        if (caller->source == function->source && caller->room_above <= function->room_above &&
            !(*call)->callee && matches_any((*call)->name, "cuda[A-Z]*"))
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

const char *check_helper_room(struct arena *arena, const struct program *program, const struct node *user)
{
    const struct function *function = user->function;
    const char *text = node_text(arena, function->body);
    const char *head = arena_substring(arena, text, strcspn(text, "{"));
    if (function->room_above == NO_ROOM || strstr(head, "__device__") || strstr(head, "constexpr") ||
        runs_on_device(function, 0))
        return arena_format(arena, "the code at %s cannot call a new function", node_place(arena, user));
    if (program->library_macro)
        return arena_format(arena, "the program's macro `%s` would change a new function too",
                            program->library_macro);
    if (!sees_cuda(program, user))
        return arena_format(arena, "CUDA may not be declared at %s", node_place(arena, user));
    return NULL;
}

// A header and the file that includes it each get their own.
static const char *name_in_file(struct arena *arena, const struct function *user, const char *name)
{
    if (user->is_included) {
        const char *file = path_name(user->source->path);
        char *stem = arena_substring(arena, file, strcspn(file, "."));
        for (char *next = stem; *next; next++)
            *next = strchr(WORD_CHARACTERS, *next) ? *next : '_';
        name = arena_format(arena, "%s_in_%s", name, stem);
    }
    return unused_name(arena, user->source, &(text_edit_list){0}, name);
}

// Just after the name in its heading.
static const char *find_section(struct arena *arena, const char *name)
{
    const char *const files[] = {copy_helpers, pinned_helpers, pool_helpers};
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
    return same_string(tag, context->user->function->is_c ? "c" : "c++") ||
           (context->options.tag && same_string(tag, context->options.tag));
}

static const char *value_of(const struct expansion_context *context, const char *placeholder)
{
    const struct function *function = context->user->function;
    if (same_string(placeholder, "@@"))
        return context->own_name;
    if (placeholder[0] == '@')
        return name_in_file(context->arena, function, placeholder + 1);
    if (same_string(placeholder, "$value"))
        return context->options.value;
    return function->is_included ? "static inline" : "static";
}

static void expand_line(const struct expansion_context *context, const char *line, struct text *lines)
{
    const char level[] = "    ";
    size_t tag_length = strcspn(line, " |");
    if (line[tag_length] == '|' && !has_tag(context, arena_substring(context->arena, line, tag_length)))
        return;
    line += line[tag_length] == '|' ? tag_length + 1 : 0;
    const struct node *statement = statement_of(context->user);
    for (; starts_with(line, level); line += strlen(level))
        text_append(lines, statement ? indentation_step(context->arena, statement) : level);
    while (*line) {
        bool is_placeholder = *line == '@' || *line == '$';
        size_t length = is_placeholder ? 1 + strspn(line + 1, WORD_CHARACTERS "@") : strcspn(line, "@$");
        const char *piece = arena_substring(context->arena, line, length);
        text_append(lines, is_placeholder ? value_of(context, piece) : piece);
        line += length;
    }
    text_append(lines, "\n");
}

const char *helper_add(struct arena *arena, helper_list *helpers, const struct node *user, const char *name,
                       struct helper_options options)
{
    const char *next = find_section(arena, name);
    while (*next == ' ') {
        size_t length = strcspn(++next, " \n");
        helper_add(arena, helpers, user, arena_substring(arena, next, length), options);
        next += length;
    }
    struct expansion_context context = {
        arena, user, name_in_file(arena, user->function, options.own_name ? options.own_name : name),
        options};
    struct text lines = {0};
    for (next++; *next && !starts_with(next, "=== "); next = strchr(next, '\n') + 1)
        expand_line(&context, arena_substring(arena, next, strcspn(next, "\n")), &lines);
    array_push(helpers, (struct helper){user->function, context.own_name,
                                        arena_format(arena, "%s\n", text_string(&lines))});
    text_free(&lines);
    return context.own_name;
}

// The offset, or the start of the outermost `#if` around it that ends before `last`.
static uint32_t outside_conditions(struct arena *arena, const struct source *source, uint32_t offset,
                                   uint32_t last)
{
    id_array open = {0};
    for (uint32_t line = 1; source_line_start(source, line) < last; line++) {
        const char *text = source_line_content(arena, source, line);
        const char *word = text[0] == '#' ? text + strspn(text, "# \t") : "";
        uint32_t start = source_line_start(source, line);
        if (starts_with(word, "if"))
            array_push(&open, start);
        if (open.count == 0 || !matches_any(word, "el* endif*"))
            continue;
        offset = start >= offset ? LESSER(offset, *array_last(&open)) : offset;
        open.count -= starts_with(word, "endif");
    }
    array_free(&open);
    return offset;
}

void helpers_write(struct arena *arena, const helper_list *helpers, text_edit_list *edits)
{
    array_each (helper, helpers) {
        uint32_t offset = helper->user->room_above;
        uint32_t last = offset;
        bool is_first = true;
        array_each (other, helpers) {
            if (other->user->source != helper->user->source || !same_string(other->name, helper->name))
                continue;
            is_first = is_first && other >= helper;
            offset = LESSER(offset, other->user->room_above);
            last = GREATER(last, other->user->room_above);
        }
        if (is_first)
            edit_insert_lines(arena, edits, helper->user->source,
                              outside_conditions(arena, helper->user->source, offset, last), helper->lines);
    }
}
