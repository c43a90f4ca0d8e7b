#include "advisor/parse/annotate.h"

#include <string.h>

// A node of a macro's body spans the whole invocation, or is empty at its start. One that is just the macro's
// argument spans only that, and is widened if nothing above it lies in the macro too.
static void mark_expansion(struct node *node, const struct expansion *expansion, bool is_outermost)
{
    bool is_inside = node->end > 0 && node->start >= expansion->start && node->end <= expansion->end;
    if (is_inside && node->start == expansion->start)
        node->flags |= NODE_IN_MACRO;
    if (is_inside && is_outermost && node->parent) {
        node->flags |= NODE_IS_MACRO;
        node->text_start = node->start;
        node->text_end = node->end;
        node->start = expansion->start;
        node->end = expansion->end;
    }
    each_child (child, node) {
        if (child->end == 0 || (child->start < expansion->end && child->end >= expansion->start))
            mark_expansion(child, expansion, is_outermost && !is_inside);
    }
}

void annotate_macros(struct function *function, const expansion_array *expansions)
{
    uint32_t outer_end = 0;
    array_each (expansion, expansions) {
        bool is_within = expansion->source == function->source && expansion->start >= function->body->start &&
                         expansion->end <= function->body->end;
        if (!is_within)
            continue;
        mark_expansion(function->body, expansion, expansion->start >= outer_end);
        outer_end = GREATER(outer_end, expansion->end);
    }
}

static bool is_status(const struct node *node)
{
    const struct node *plain = node_without_conversions(node);
    return plain && plain->flags & NODE_IS_STATUS && !(plain->flags & NODE_IS_CONSTANT);
}

static bool is_success(const struct node *node)
{
    return node && node->flags & NODE_IS_CONSTANT && node->value == 0;
}

// The branch that a failure leads to, or NULL.
static struct node *failure_branch(const struct node *choice)
{
    const struct node *test = node_without_conversions(choice->condition);
    const struct node *left = test->first_child;
    if (is_status(test))
        return choice->body;
    if (node_has_sign(test, "!") && is_status(left))
        return choice->body->next;
    if (test->kind != NODE_BINARY ||
        !((is_status(left) && is_success(left->next)) || (is_success(left) && is_status(left->next))))
        return NULL;
    if (node_has_sign(test, "=="))
        return choice->body->next;
    return node_has_sign(test, "!=") ? choice->body : NULL;
}

static bool holds(const char *relation, int64_t left, int64_t right)
{
    return (left < right && matches_any(relation, "< <= !=")) ||
           (left > right && matches_any(relation, "> >= !=")) ||
           (left == right && matches_any(relation, "<= >="));
}

// Through conversions that keep any value that an int can have.
static bool is_value_of(const struct node *operand, const struct symbol *counter)
{
    while (operand->kind == NODE_CONVERT && operand->type->bytes >= (int64_t)sizeof(int) &&
           !(operand->flags & NODE_IS_FRACTIONAL))
        operand = operand->first_child;
    return operand->kind == NODE_NAME && operand->symbol == counter;
}

// for (counter = constant; counter < constant; …)
static void mark_if_always_runs(struct node *loop)
{
    const struct node *start = loop->first_child;
    const struct node *condition = node_without_conversions(loop->condition);
    const struct symbol *counter = NULL;
    const struct node *first_value = NULL;
    if (start->kind == NODE_DECLARATIONS && start->first_child && !start->first_child->next) {
        counter = start->first_child->symbol;
        counter = counter && counter->owner ? counter : NULL; // a static one is set only once
        first_value = start->first_child->first_child;
    } else if (start->kind == NODE_ASSIGN && node_has_sign(start, "=")) {
        counter = start->first_child->kind == NODE_NAME ? start->first_child->symbol : NULL;
        first_value = start->first_child->next;
    }
    if (!condition)
        loop->flags |= NODE_ALWAYS_RUNS;
    if (!condition || !counter || (start->kind == NODE_DECLARATIONS && !counter->owner) || !first_value ||
        start->next != loop->condition || condition->kind != NODE_BINARY)
        return;
    const struct node *bound = node_child(condition, 1);
    if (is_value_of(condition->first_child, counter) && first_value->value <= INT32_MAX &&
        first_value->flags & bound->flags & NODE_IS_CONSTANT && first_value->value >= 0 &&
        bound->value >= 0 && holds(condition->sign, first_value->value, bound->value))
        loop->flags |= NODE_ALWAYS_RUNS;
}

void annotate_branches(struct function *function)
{
    each_node (node, function->body) {
        if (node->kind == NODE_IF && failure_branch(node))
            failure_branch(node)->flags |= NODE_HANDLES_FAILURE;
        else if (node->kind == NODE_LOOP && node->first_child != node->body)
            mark_if_always_runs(node);
    }
}

// The offset after the line that starts here, and after those that a comment or a backslash joins to it.
static uint32_t after_logical_line(const struct source *source, uint32_t offset)
{
    const char *text = source->contents.items;
    size_t size = source->contents.count;
    for (bool is_in_line_comment = false; offset < size && text[offset] != '\n'; offset++) {
        const char *close = !is_in_line_comment && starts_with(text + offset, "/*")
                                ? memmem(text + offset + 2, size - offset - 2, "*/", 2)
                                : NULL;
        is_in_line_comment = is_in_line_comment || starts_with(text + offset, "//");
        if (close)
            offset = (uint32_t)(close + 1 - text);
        else if (starts_with(text + offset, "\\\n") || starts_with(text + offset, "\\\r\n"))
            offset += (uint32_t)strcspn(text + offset, "\n");
    }
    return offset + (text[offset] == '\n');
}

// Comments, attributes and pragmas that touch the declaration stay with it.
static uint32_t last_gap_between(const struct source *source, uint32_t start, uint32_t end)
{
    const char *text = source->contents.items;
    const char byte_order_mark[] = "\xef\xbb\xbf";
    uint32_t first = starts_with(text, byte_order_mark) ? (uint32_t)strlen(byte_order_mark) : 0;
    uint32_t line = start == 0 ? first : after_logical_line(source, start);
    uint32_t gap = line <= end ? line : NO_ROOM;
    for (uint32_t next; line < end && (next = after_logical_line(source, line)) <= end; line = next) {
        const char *content = text + line + strspn(text + line, " \t\r");
        bool is_pragma = starts_with(content, "#pragma") && !starts_with(content, "#pragma once");
        if (*content == '\n' || (*content == '#' && !is_pragma))
            gap = next;
    }
    return gap;
}

void annotate_room_above(struct function *function, const expansion_array *outer_declarations)
{
    uint32_t start = NO_ROOM;
    uint32_t previous_end = 0;
    array_each (declaration, outer_declarations) {
        if (declaration->source == function->source && declaration->start <= function->body->start &&
            function->body->end <= declaration->end)
            start = LESSER(start, declaration->start);
    }
    array_each (declaration, outer_declarations) {
        if (declaration->source == function->source && declaration->end <= start)
            previous_end = GREATER(previous_end, declaration->end);
    }
    if (start != NO_ROOM)
        function->room_above = last_gap_between(function->source, previous_end, start);
}
