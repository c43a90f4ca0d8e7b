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

static void mark_macros(struct function *function, const expansion_array *expansions)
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

static struct node *innermost_block(struct node *node, uint32_t offset, struct node *found)
{
    if (!node)
        return found;
    each_child (child, node) {
        if (child->start <= offset && offset < child->end)
            return innermost_block(child, offset, child->kind == NODE_BLOCK ? child : found);
    }
    return found;
}

static void insert_directive(struct program *program, struct node *block, uint32_t offset)
{
    struct node **link = &block->first_child;
    while (*link && (*link)->end <= offset)
        link = &(*link)->next;
    struct node *directive = program_add_node(program, NODE_OPAQUE, block->function);
    directive->flags = NODE_IS_DIRECTIVE;
    directive->start = offset;
    directive->end = offset + 1;
    directive->parent = block;
    directive->next = *link;
    *link = directive;
}

// The build may have had other macros defined, and OpenMP turns a loop into threads.
static void mark_directives(struct program *program, struct function *function)
{
    for (uint32_t line = node_first_line(function->body); line <= node_last_line(function->body); line++) {
        uint32_t offset = source_line_start(function->source, line);
        const char *text = function->source->contents.items + offset;
        text += strspn(text, " \t");
        if (*text != '#' && !starts_with(text, "_Pragma"))
            continue;
        bool is_operator = *text != '#';
        text += 1 + strspn(text + 1, " \t");
        bool matters = starts_with(text, "pragma") ? matches_any(text, "pragma?omp* pragma?acc*")
                                                   : matches_any(text, "if* el* endif* include*");
        struct node *block = matters || is_operator ? innermost_block(function->body, offset, NULL) : NULL;
        if (block)
            insert_directive(program, block, offset);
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

// A macro that runs its argument under a condition, and goes on, does so while all is well.
static bool runs_macro_argument(const struct node *branch)
{
    bool runs = false;
    for (const struct node *node = branch; node; node = node_following(node, branch)) {
        if (node_calls(node, CALL_EXIT) || (node->kind >= NODE_GOTO && node->kind <= NODE_THROW))
            return false;
        runs |= (node->kind == NODE_CALL || node->kind == NODE_ASSIGN) && node->end > 0 &&
                !(node->flags & NODE_IN_MACRO);
    }
    return runs;
}

// Inside a macro the operator has no text, and the branch has to tell.
static bool tests_for_failure(struct arena *arena, const struct node *condition)
{
    const struct node *plain = node_without_conversions(condition);
    if (plain->kind != NODE_BINARY)
        return is_status(plain);
    const struct node *left = plain->first_child;
    bool compares =
        left && ((is_status(left) && is_success(left->next)) || (is_success(left) && is_status(left->next)));
    return compares && (same_string(node_operator(arena, plain), "!=") ||
                        (condition->parent->flags & NODE_IN_MACRO && !runs_macro_argument(condition->next)));
}

static void mark_error_path(struct arena *arena, struct node *branch)
{
    const struct node *condition = branch->first_child;
    while (condition->next != branch->body)
        condition = condition->next;
    if (!branch->body->next && tests_for_failure(arena, condition))
        branch->body->flags |= NODE_IS_ERROR_PATH;
}

static bool holds(const char *relation, int64_t left, int64_t right)
{
    return (left < right && matches_any(relation, "< <= !=")) ||
           (left > right && matches_any(relation, "> >= !=")) ||
           (left == right && matches_any(relation, "<= >="));
}

// for (counter = constant; counter < constant; …)
static void mark_if_always_runs(struct arena *arena, struct node *loop)
{
    const struct node *start = loop->first_child;
    const struct node *condition = node_without_conversions(start->next);
    const struct symbol *counter = NULL;
    const struct node *first_value = NULL;
    if (start->kind == NODE_DECLARATIONS && start->first_child && !start->first_child->next) {
        counter = start->first_child->symbol;
        first_value = start->first_child->first_child;
    } else if (start->kind == NODE_ASSIGN && same_string(node_operator(arena, start), "=")) {
        counter = start->first_child->kind == NODE_NAME ? start->first_child->symbol : NULL;
        first_value = start->first_child->next;
    }
    if (!counter || !first_value || start->next == loop->body || !condition ||
        condition->kind != NODE_BINARY || !node_child(condition, 1))
        return;
    const struct node *bound = node_child(condition, 1);
    if (node_without_conversions(condition->first_child)->symbol == counter &&
        first_value->flags & bound->flags & NODE_IS_CONSTANT && first_value->value >= 0 &&
        bound->value >= 0 && holds(node_operator(arena, condition), first_value->value, bound->value))
        loop->flags |= NODE_ALWAYS_RUNS;
}

void annotate_function(struct program *program, struct function *function, const expansion_array *expansions)
{
    struct arena scratch = {0};
    mark_macros(function, expansions);
    for (struct node *node = function->body; node; node = node_following(node, function->body)) {
        if (node->kind == NODE_IF)
            mark_error_path(&scratch, node);
        else if (node->kind == NODE_LOOP && node->first_child != node->body)
            mark_if_always_runs(&scratch, node);
    }
    mark_directives(program, function);
    arena_free(&scratch);
}

// The offset after the line that starts here, and after those that a comment or a backslash joins to it.
static uint32_t after_logical_line(const char *text, uint32_t offset)
{
    for (bool is_in_line_comment = false; text[offset] != '\0' && text[offset] != '\n'; offset++) {
        const char *close =
            !is_in_line_comment && starts_with(text + offset, "/*") ? strstr(text + offset + 2, "*/") : NULL;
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
    uint32_t line = start == 0 ? first : after_logical_line(text, start);
    uint32_t gap = line <= end ? line : NO_ROOM;
    for (uint32_t next; line < end && (next = after_logical_line(text, line)) <= end; line = next) {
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
