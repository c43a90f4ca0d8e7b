#include "advisor/rewrites/other_edits.h"

#include <string.h>

#include "advisor/prove/held_work.h"

// A type with arguments may be a container with another allocator. What makes up for a wait submits the graph
// itself, and the edits for graphs fit together.
static bool may_add_call(const struct text_edit *edit)
{
    const char *call = strpbrk(edit->replacement, "(<");
    bool is_known =
        matches_any(edit->replacement,
                    "*pay_owed_wait*() *pay_owed_wait*();* *submit_graph*();* IN_GRAPH*( handle_in_graph*( "
                    "launch_in_graph*(* by_value*(");
    return call && (!is_known || strpbrk(call + 1, "(<"));
}

static bool is_in(const struct text_edit *edit, const struct node *node)
{
    return node->start <= edit->start && edit->end <= node->end &&
           (edit->start < edit->end || (node->start < edit->start && edit->end < node->end));
}

static bool covers(const struct text_edit *edit, const struct node *node)
{
    return node->start < node->end && edit->start <= node->start && node->end <= edit->end;
}

static bool has_statements(const struct node *statement)
{
    return statement->kind == NODE_BLOCK || (statement->body && !(statement->flags & NODE_IS_MACRO));
}

// Returns NULL if the edit replaces whole statements, or lies within one that has no others inside.
static const struct node *mark_edit(const struct text_edit *edit, const struct function *function,
                                    uint8_t *marks)
{
    const struct node *around = function->body;
    bool has_own_statement = false;
    each_node (node, function->body) {
        bool is_statement = statement_of(node) == node;
        if (covers(edit, node) && !may_add_call(edit))
            marks[node->number] |= MARK_IS_GONE;
        if (covers(edit, node) && may_add_call(edit) && is_statement && !covers(edit, node->parent)) {
            marks[node->number] |= MARK_NOTICES;
            has_own_statement = node->kind != NODE_DECLARATIONS && !has_statements(node);
        }
        around = is_statement && is_in(edit, node) ? node : around;
    }
    if (!may_add_call(edit) || has_own_statement)
        return NULL;
    if (has_statements(around) || around->kind == NODE_DECLARATIONS || around == function->body)
        return around;
    marks[around->number] |= MARK_NOTICES;
    return NULL;
}

// A wait that is put off keeps its text, under another name.
static void mark_postponed_waits(const struct program *program, uint8_t *marks)
{
    array_each (call, &program->calls) {
        bool is_wait = node_calls(*call, CALL_DEVICE_WAIT) || node_calls(*call, CALL_STREAM_WAIT) ||
                       node_calls(*call, CALL_EVENT_WAIT);
        if (is_wait && (*call)->flags & NODE_IS_REMOVED && !(marks[(*call)->number] & MARK_NOTICES))
            marks[(*call)->number] |= MARK_IS_GONE;
    }
}

// A helper may use CUDA where the call that it replaces, such as malloc, did not.
static void mark_replaced_calls(const struct rewrite_context *context, uint8_t *marks)
{
    array_each (entry, &context->flow->program->nodes) {
        const struct node *node = *entry;
        if (node->flags & NODE_IS_REPLACED &&
            !(marks[node->number] & (MARK_IS_HELD | MARK_READS_BACK | MARK_IS_GONE)))
            marks[node->number] |= MARK_NOTICES;
    }
}

node_array mark_other_edits(const struct rewrite_context *context, const struct node *loop, uint8_t *marks)
{
    const struct program *program = context->flow->program;
    node_array unplaced = {0};
    array_each (edit, &context->accepted->edits) {
        array_each (entry, &program->functions) {
            const struct function *function = *entry;
            if (!function->is_live || function->source != edit->source || !function->body ||
                !is_in(edit, function->body) || (function == loop->function && !is_in(edit, loop)))
                continue;
            const struct node *around = mark_edit(edit, function, marks);
            if (around)
                array_push(&unplaced, (struct node *)around);
        }
    }
    mark_postponed_waits(program, marks);
    mark_replaced_calls(context, marks);
    array_each (place, &context->accepted->wait_places)
        marks[place->statement->number] |= place->is_after ? 0 : MARK_SUBMITS;
    return unplaced;
}
