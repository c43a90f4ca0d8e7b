#include "advisor/edit/call_edits.h"

#include <string.h>

#define SPACES " \t\r\n"

uint32_t expression_start(const struct node *node)
{
    return node->flags & NODE_IS_MACRO ? node->text_start : node->start;
}

uint32_t expression_end(const struct node *node)
{
    return node->flags & NODE_IS_MACRO ? node->text_end : node->end;
}

static const char *text_at(const struct node *node, uint32_t offset)
{
    return node->function->source->contents.items + offset;
}

// After the name and the namespaces in front of it.
static uint32_t name_end(const struct node *call)
{
    uint32_t start = expression_start(call);
    return start + (uint32_t)strspn(text_at(call, start), WORD_CHARACTERS ":");
}

static uint32_t after_spaces(const struct node *node, uint32_t offset)
{
    return offset + (uint32_t)strspn(text_at(node, offset), SPACES);
}

uint32_t first_argument_start(const struct node *call)
{
    return after_spaces(call, after_spaces(call, name_end(call)) + 1);
}

static bool is_written_out(struct arena *arena, const struct node *call)
{
    if (call->flags & NODE_IN_MACRO || expression_end(call) <= expression_start(call))
        return false;
    const char *written = source_slice(arena, call->function->source, expression_start(call), name_end(call));
    const char *name = strrchr(written, ':') ? strrchr(written, ':') + 1 : written;
    bool is_named =
        same_string(name, call->name) || same_string(arena_format(arena, "%s_v2", name), call->name);
    return is_named && *text_at(call, after_spaces(call, name_end(call))) == '(' &&
           *text_at(call, expression_end(call) - 1) == ')';
}

// Where the arguments of a call in a macro's body start, or 0 if that text cannot be edited.
static uint32_t arguments_in_macro(const struct node *call)
{
    const struct source *source = call->spelled_in;
    if (!(call->flags & NODE_IN_MACRO) || !source || source->problem || source->outside_user ||
        !starts_with(source->contents.items + call->spelled_at, call->name))
        return 0;

    uint32_t end = call->spelled_at + (uint32_t)strlen(call->name);
    end += (uint32_t)strspn(source->contents.items + end, " \t");
    return source->is_users && source->contents.items[end] == '(' ? end + 1 : 0;
}

const char *check_call_text(struct arena *arena, const struct node *call)
{
    if (!function_is_readable(call->function))
        return call->function->body->hidden->why;
    if (is_written_out(arena, call) || arguments_in_macro(call))
        return NULL;
    if (call->flags & NODE_IN_MACRO && call->spelled_in && call->spelled_in->outside_user)
        return arena_format(arena, "a macro makes the call of `%s` at %s, and %s may use that macro too",
                            call->name, node_place(arena, call), call->spelled_in->outside_user);
    return arena_format(arena, "a macro makes the call of `%s` at %s", call->name, node_place(arena, call));
}

// At the next comma outside any brackets, or at the closing parenthesis.
static const char *argument_end(const char *text, const char *end)
{
    for (int depth = 0; text < end && (depth > 0 || *text != ','); text++)
        depth += (strchr("([{", *text) != NULL) - (strchr(")]}", *text) != NULL);
    return text;
}

static const char *trimmed(struct arena *arena, const char *start, const char *end)
{
    start += strspn(start, SPACES);
    while (end > start && strchr(SPACES, end[-1]))
        end--;
    return arena_substring(arena, start, (size_t)(end - start));
}

// Commas in a template's arguments, or out of a macro, make the two counts differ.
const char *argument_text(struct arena *arena, const struct node *call, int position)
{
    if (!is_written_out(arena, call))
        return NULL;
    const char *end = text_at(call, expression_end(call) - 1);
    const char *found = NULL;
    int count = 0;
    for (const char *next = text_at(call, first_argument_start(call)); next < end; count++) {
        const char *stop = argument_end(next, end);
        const char *argument = trimmed(arena, next, stop);
        if (strpbrk(argument, "\"'#\n") || strstr(argument, "//") || strstr(argument, "/*"))
            return NULL;
        found = count == position ? argument : found;
        next = stop + 1;
    }
    each_child (argument, call)
        count -= argument->end != 0;
    return count == 0 ? found : NULL;
}

static bool has_part_of_macro_at(const struct node *expression, uint32_t start)
{
    each_node (node, expression) {
        if (node->flags & NODE_IN_MACRO && node->start == start)
            return true;
    }
    return false;
}

// With `#define ROWS 2 + 4`, each side of the sum `i * ROWS` has a part of the macro.
static bool shares_macro(const struct node *expression, const struct node *part)
{
    for (const struct node *outer = expression; outer->parent && outer->parent->type; outer = outer->parent) {
        each_child (neighbour, outer->parent) {
            if (neighbour != outer && has_part_of_macro_at(neighbour, part->start))
                return true;
        }
    }
    return false;
}

// The text of `rows * width` in a macro's body runs from one of the macro's arguments to another, or to its
// end.
static bool is_whole_expression(const char *text)
{
    int depth = 0;
    for (; *text != '\0' && depth >= 0; text++) {
        if (*text == ',' && depth == 0)
            return false;
        depth += (strchr("([{", *text) != NULL) - (strchr(")]}", *text) != NULL);
    }
    return depth == 0;
}

// That of `width * width` is the argument alone.
static bool uses_text_twice(const struct node *node)
{
    const struct node *first = node->first_child;
    bool has_operands = node->kind == NODE_BINARY || node->kind == NODE_CHOICE;
    return has_operands && !(node->flags & NODE_IN_MACRO) && first->end > first->next->start;
}

const char *simple_text(struct arena *arena, const struct node *expression)
{
    if (!expression || expression->end <= expression->start)
        return NULL;
    each_node (node, expression) {
        bool is_in_macro =
            node->flags & NODE_IN_MACRO && !(node->flags & NODE_IS_CONSTANT && node->end > node->start);
        bool acts = node->kind == NODE_ASSIGN || node->kind == NODE_NEW || node->kind == NODE_OPAQUE ||
                    (node->kind == NODE_CALL && !node_calls(node, CALL_ACCESSOR));
        if (is_in_macro || acts || uses_text_twice(node) ||
            (node->flags & NODE_IN_MACRO && shares_macro(expression, node)))
            return NULL;
    }
    const char *text = node_text(arena, expression);
    return strchr(text, '\n') || !is_whole_expression(text) ? NULL : text;
}

const char *as_operand(struct arena *arena, const struct node *expression, const char *text)
{
    enum node_kind kind = node_without_conversions(expression)->kind;
    bool is_one_word = text[strspn(text, WORD_CHARACTERS ".")] == '\0';
    return is_one_word && kind != NODE_BINARY && kind != NODE_CHOICE ? text
                                                                     : arena_format(arena, "(%s)", text);
}

// Calls that share their text may each ask for the same edit. Different ones overlap, so no patch takes them.
static void edit_once(text_edit_list *edits, struct text_edit wanted)
{
    array_each (edit, edits) {
        if (edit->source == wanted.source && edit->start == wanted.start && edit->end == wanted.end &&
            same_string(edit->replacement, wanted.replacement))
            return;
    }
    array_push(edits, wanted);
}

void edit_bytes(text_edit_list *edits, const struct node *node, uint32_t start, uint32_t end,
                const char *replacement)
{
    edit_once(edits, (struct text_edit){node->function->source, start, end, replacement});
}

void edit_rename_call(text_edit_list *edits, const struct node *call, const char *name)
{
    if (arguments_in_macro(call))
        edit_once(edits, (struct text_edit){call->spelled_in, call->spelled_at,
                                            call->spelled_at + (uint32_t)strlen(call->name), name});
    else
        edit_bytes(edits, call, expression_start(call), name_end(call), name);
}

void edit_add_last_argument(struct arena *arena, text_edit_list *edits, const struct node *call,
                            const char *argument)
{
    uint32_t end = expression_end(call) - 1;
    const char *spaces =
        strstr(node_text(arena, call), "//") || strchr(node_text(arena, call), '#') ? " \t" : SPACES;
    while (strchr(spaces, *text_at(call, end - 1)))
        end--;
    edit_bytes(edits, call, end, end, arena_format(arena, ", %s", argument));
}

void edit_add_first_argument(struct arena *arena, text_edit_list *edits, const struct node *call,
                             const char *argument)
{
    bool is_in_macro = arguments_in_macro(call) != 0;
    uint32_t start = is_in_macro ? arguments_in_macro(call) : first_argument_start(call);
    edit_once(edits,
              (struct text_edit){is_in_macro ? call->spelled_in : call->function->source, start, start,
                                 arena_format(arena, "%s%s", argument, call->first_child ? ", " : "")});
}
