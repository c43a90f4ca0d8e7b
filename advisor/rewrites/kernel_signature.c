#include "advisor/rewrites/kernel_signature.h"

#include <string.h>

#include "advisor/edit/lexing.h"
#include "advisor/prove/function_names.h"

#define SPACES " \t\r\n"

enum {
    LONGEST_COPIED_KERNEL = 25 // lines
};

// The tree shows neither a prototype, nor code that is left out or never called.
static size_t count_mentions(const struct sources *sources, const char *name)
{
    size_t count = 0;
    array_each (source, &sources->list) {
        for (const char *next = text_string(&(*source)->contents); *next; next = after_token(next)) {
            const char *end = after_token(next);
            char following = end[strspn(end, SPACES)];
            count += (size_t)(end - next) == strlen(name) && starts_with(next, name) &&
                     (following == '(' || following == '<');
        }
    }
    return count;
}

static bool has_other_users(const struct flow *flow, const struct function *kernel, const struct node *launch)
{
    bool has_others = kernel->has_hidden_callers || kernel->outside_caller;
    array_each (caller, &kernel->callers)
        has_others = has_others || !node_is_twin(*caller, launch);
    array_each (instance, flow_instances(flow, kernel))
        has_others = has_others || (*instance)->own_entries;
    return has_others;
}

// NULL unless it has statements, and no macro makes its braces.
static const struct node *block_of(const struct function *kernel)
{
    const struct node *block = kernel->body->first_child;
    bool is_written_out = block && block->kind == NODE_BLOCK && !block->next && block->first_child &&
                          !(block->flags & (NODE_IS_MACRO | NODE_IN_MACRO)) &&
                          kernel->source->contents.items[block->start] == '{';
    return is_written_out ? block : NULL;
}

static bool is_only_launch(const struct rewrite_context *context, const struct node *launch)
{
    const struct function *kernel = launch->callee;
    bool has_others = kernel->source->outside_user || (kernel->is_external && context->flow->is_open) ||
                      count_mentions(kernel->source->all, kernel->name) != 2;
    array_each (function, &context->flow->program->functions) {
        if ((*function)->body && node_is_twin((*function)->body, kernel->body))
            has_others = has_others || has_other_users(context->flow, *function, launch);
    }
    return !has_others;
}

// Where the kernel's name first stands in a node's text, or 0.
static uint32_t name_in(const struct node *node, const struct function *kernel)
{
    const char *text = node->function->source->contents.items;
    const char *name = find_word(text + node->start, kernel->name);
    return name && name < text + node->end ? (uint32_t)(name - text) : 0;
}

static bool has_static_variable(const struct function *kernel)
{
    each_node (node, kernel->body) {
        if (node->kind == NODE_DECLARE && !node->symbol->owner && !node->symbol->is_shared)
            return true;
    }
    return false;
}

static bool can_be_copied(const struct rewrite_context *context, const struct node *launch)
{
    const struct function *kernel = launch->callee;
    const struct node *whole = kernel->body;
    const char *text = kernel->source->contents.items;
    uint32_t name = name_in(whole, kernel);
    const char *head =
        source_slice(context->arena, kernel->source, whole->start, GREATER(name, whole->start));
    bool has_own_lines = whole->start == source_line_start(kernel->source, node_first_line(whole)) &&
                         (text[whole->end] == '\r' || text[whole->end] == '\n');
    bool comes_first =
        kernel->source == launch->function->source ? whole->end < launch->start : kernel->is_included;
    return has_own_lines && comes_first && find_word(head, "__global__") && !ends_with(head, ":") &&
           !matches_any(head, "template<>* template?<>*") && text[name + strlen(kernel->name)] == '(' &&
           name_in(launch, kernel) != 0 &&
           node_last_line(whole) - node_first_line(whole) < LONGEST_COPIED_KERNEL &&
           !strchr(node_text(context->arena, whole), '#') && !has_static_variable(kernel);
}

// It may then be launched through a pointer, or be given attributes that a copy would lack.
static bool has_address_taken(const struct program *program, const struct function *kernel)
{
    array_each (node, &program->nodes) {
        if ((*node)->kind == NODE_FUNCTION && same_string((*node)->callee->name, kernel->name))
            return true;
    }
    return false;
}

const char *check_kernel_can_change(const struct rewrite_context *context, const struct node *launch)
{
    const struct function *kernel = launch->callee;
    const char *place = node_place(context->arena, launch);
    if (!kernel || !kernel->body || !function_is_readable(kernel) || kernel->body->hidden ||
        kernel->parameters.count != launch->argument_count || !block_of(kernel) ||
        launch->flags & (NODE_IS_MACRO | NODE_IN_MACRO | NODE_IS_REPLACED))
        return arena_format(context->arena, "the kernel that takes the value at %s cannot be edited", place);
    if (may_name_function(context->arena, kernel->body))
        return arena_format(context->arena, "`%s` may use its own name or signature, which would change",
                            kernel->name);
    if (!has_address_taken(context->flow->program, kernel) &&
        (is_only_launch(context, launch) || can_be_copied(context, launch)))
        return NULL;
    return arena_format(context->arena,
                        "`%s`, which takes the value at %s, may be declared or launched elsewhere too",
                        kernel->name, place);
}

// The comma or the parenthesis in front of a parameter, if only words lie in between.
static uint32_t separator_before(const struct symbol *parameter)
{
    const char *text = parameter->declared_in->contents.items;
    uint32_t offset = parameter->declared_at;
    while (offset > 0 && strchr(WORD_CHARACTERS SPACES ":", text[offset - 1]))
        offset--;
    return offset > 0 ? offset - 1 : 0;
}

static uint32_t parameter_start(const struct symbol *parameter)
{
    uint32_t start = separator_before(parameter) + 1;
    return start + (uint32_t)strspn(parameter->declared_in->contents.items + start, SPACES);
}

static uint32_t parameter_end(const struct symbol *parameter)
{
    return parameter->declared_at + (uint32_t)strlen(parameter->name);
}

const char *parameter_type_text(struct arena *arena, const struct function *kernel, int position)
{
    const struct symbol *parameter = kernel->parameters.items[position];
    const char *text = kernel->source->contents.items;
    if (parameter->declared_in != kernel->source || parameter->name[0] == '\0' ||
        parameter->declared_at > block_of(kernel)->start ||
        !starts_with(text + parameter->declared_at, parameter->name))
        return NULL;
    const char *after = text + parameter_end(parameter);
    uint32_t start = parameter_start(parameter);
    uint32_t end = parameter->declared_at;
    while (end > start && strchr(SPACES, text[end - 1]))
        end--;
    const char *type = source_slice(arena, kernel->source, start, end);
    bool is_simple = text[separator_before(parameter)] == (position == 0 ? '(' : ',') &&
                     strchr(",)", after[strspn(after, SPACES)]) && type[0] != '\0' && !strstr(type, "__") &&
                     !strchr(type, '\n') && !find_word(type, "auto") &&
                     !strchr(source_slice(arena, kernel->source, start, block_of(kernel)->start), '#');
    return is_simple ? type : NULL;
}

bool kernel_has_word(struct arena *arena, const struct function *kernel, const char *word)
{
    array_each (parameter, &kernel->parameters) {
        if (same_string((*parameter)->name, word))
            return true;
    }
    each_node (node, kernel->body) {
        if (node->symbol && same_string(node->symbol->name, word))
            return true;
    }
    return find_word(node_text(arena, kernel->body), word) != NULL;
}

// What goes in front of each new statement: a space if the body goes on in the line of its brace.
static const char *statement_separator(struct arena *arena, const struct node *body)
{
    const struct source *source = body->function->source;
    const char *rest = source->contents.items + body->start + 1;
    const struct node *first = body->first_child;
    rest += strspn(rest, " \t");
    if (*rest != '\r' && *rest != '\n')
        return " ";
    while (first->kind == NODE_DIRECTIVE && first->next)
        first = first->next;
    const char *line = source->contents.items + source_line_start(source, node_first_line(first));
    return arena_format(arena, "%s%.*s", *rest == '\r' ? "\r\n" : "\n", (int)strspn(line, " \t"), line);
}

// It is one edit, since the new statements use the names that it declares.
static struct text_edit kernel_edit(struct arena *arena, const struct function *kernel,
                                    const parameter_change_list *changes, const char *lines)
{
    uint32_t start = parameter_start(kernel->parameters.items[changes->items[0].position]);
    uint32_t done = start;
    const char *text = "";
    array_each (change, changes) {
        const struct symbol *parameter = kernel->parameters.items[change->position];
        uint32_t kept = change->parameters[0] ? parameter_start(parameter) : separator_before(parameter);
        text = arena_format(arena, "%s%s%s", text, source_slice(arena, kernel->source, done, kept),
                            change->parameters);
        done = parameter_end(parameter);
    }
    text = arena_format(arena, "%s%s", text,
                        source_slice(arena, kernel->source, done, block_of(kernel)->start + 1));
    for (; *lines; lines = strchr(lines, '\n') + 1)
        text = arena_format(arena, "%s%s%.*s", text, statement_separator(arena, block_of(kernel)),
                            (int)strcspn(lines, "\n"), lines);
    return (struct text_edit){kernel->source, start, block_of(kernel)->start + 1, text,
                              .is_from_other_scope = true};
}

// The edited kernel goes below the old one, under a name of its own.
static void launch_copy(const struct rewrite_context *context, text_edit_list *edits,
                        const struct node *launch, const struct text_edit *edit)
{
    struct arena *arena = context->arena;
    const struct function *kernel = launch->callee;
    struct source *source = kernel->source;
    uint32_t length = (uint32_t)strlen(kernel->name);
    uint32_t old_name = name_in(kernel->body, kernel);
    const char *wanted = new_variable_name(context, launch, kernel->name, "from_device");
    const char *name = unused_name(arena, source, edits, wanted);
    const char *line_end = source->contents.items[kernel->body->end] == '\r' ? "\r\n" : "\n";
    const char *copy = arena_format(
        arena, "%s%s%s%s%s%s%s", line_end, source_slice(arena, source, kernel->body->start, old_name), name,
        source_slice(arena, source, old_name + length, edit->start), edit->replacement,
        source_slice(arena, source, edit->end, kernel->body->end), line_end);
    uint32_t below = kernel->body->end + (uint32_t)strlen(line_end);
    array_push(edits, (struct text_edit){source, below, below, copy, .belongs_above = true,
                                         .is_from_other_scope = true});
    edit_bytes(edits, launch, name_in(launch, kernel), name_in(launch, kernel) + length, name);
}

void edit_kernel_and_launch(const struct rewrite_context *context, text_edit_list *edits,
                            const struct node *launch, const parameter_change_list *changes,
                            const char *lines)
{
    struct text_edit edit = kernel_edit(context->arena, launch->callee, changes, lines);
    if (is_only_launch(context, launch))
        array_push(edits, edit);
    else
        launch_copy(context, edits, launch, &edit);
    array_each (change, changes) {
        const struct node *argument = node_child(launch, change->position);
        uint32_t start = argument->start;
        const char *text = launch->function->source->contents.items;
        while (change->arguments[0] == '\0' && text[start] != ',')
            start--;
        edit_bytes(edits, launch, start, argument->end, change->arguments);
    }
}
