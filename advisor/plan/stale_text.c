#include "advisor/plan/stale_text.h"

#include <string.h>

#include "advisor/edit/call_edits.h"

// Text that is repeated gets another indentation.
static const char *without_spaces(struct arena *arena, const char *text)
{
    char *packed = arena_format(arena, "%s", text);
    char *end = packed;
    for (; *text != '\0'; text++) {
        if (!strchr(" \t\r\n", *text))
            *end++ = *text;
    }
    *end = '\0';
    return packed;
}

static bool has_edit_within(const text_edit_list *edits, const struct node *node)
{
    array_each (edit, edits) {
        if (edit->source == node->function->source && expression_start(node) <= edit->start &&
            edit->start < expression_end(node) && edit->end <= expression_end(node))
            return true;
    }
    return false;
}

static bool is_repeated(const text_edit_list *edits, const struct node *node)
{
    struct arena scratch = {0};
    const struct source *source = node->function->source;
    const char *old = without_spaces(
        &scratch, source_slice(&scratch, source, expression_start(node), expression_end(node)));
    bool is_found = false;
    array_each (edit, edits)
        is_found = is_found || strstr(without_spaces(&scratch, edit->replacement), old);
    arena_free(&scratch);
    return is_found;
}

// A wait is right in its old form too, and many edits write one.
static bool must_change_everywhere(const struct proposal *proposal, const struct node *node)
{
    if (node_calls(node, CALL_DEVICE_WAIT) || node_calls(node, CALL_STREAM_WAIT) ||
        node_calls(node, CALL_EVENT_WAIT))
        return false;
    bool is_call = node->kind == NODE_CALL || node->kind == NODE_NEW;
    return node->flags & NODE_HANDLES_FAILURE ||
           (is_call && (node->flags & NODE_IS_REPLACED || node_array_has(&proposal->replaced, node)));
}

const struct node *find_stale_repeat(const struct rewrite_context *context, const struct proposal *proposal)
{
    const text_edit_list *own = &proposal->edits;
    const text_edit_list *others = &context->accepted->edits;
    array_each (entry, &context->flow->program->nodes) {
        const struct node *node = *entry;
        if (node->flags & NODE_IN_MACRO || !must_change_everywhere(proposal, node))
            continue;
        bool is_changed_now = has_edit_within(own, node);
        if ((is_changed_now && is_repeated(others, node)) ||
            ((is_changed_now || has_edit_within(others, node)) && is_repeated(own, node)))
            return node;
    }
    return NULL;
}
