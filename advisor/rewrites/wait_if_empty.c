// A blocking download waits by itself, unless it has no bytes. So the wait just above one is kept for that
// case alone.
#include "advisor/rewrites/rewrites.h"

static struct node *download_below(const struct rewrite_context *context, const struct node *wait)
{
    const struct node *below = wait->parent->kind == NODE_BLOCK ? wait->next : NULL;
    if (!below || below->hidden || node_is_removed(below) ||
        !statement_only_makes_call(context->flow, below, EFFECT_COPY))
        return NULL;
    struct node *copy = statement_call(below, CALL_COPY);
    if (!copy || copy->library->size == 0 || statement_of(copy) != below)
        return NULL;
    each_child (argument, copy) {
        if (!(argument->flags & NODE_IS_CONSTANT) && !simple_text(context->arena, argument))
            return NULL;
    }
    return copy;
}

static const char *test_for_no_bytes(struct arena *arena, const struct node *size)
{
    const char *text = size->flags & NODE_IS_CONSTANT ? NULL : simple_text(arena, size);
    const struct node *plain = node_without_conversions(size);
    if (!text || plain->flags & (NODE_IS_FRACTIONAL | NODE_IS_VOLATILE))
        return NULL;
    bool is_product =
        plain->kind == NODE_BINARY && node_has_sign(plain, "*") && !(plain->flags & NODE_IS_MACRO);
    return arena_format(arena, "%s == 0", is_product ? text : as_operand(arena, size, text));
}

static bool was_always_needless(const struct analysis *analysis, const struct site *site)
{
    array_each (event, &site->events) {
        if (analysis_wait(analysis, *event)->state != VERDICT_NEEDLESS)
            return false;
    }
    return true;
}

static const char *propose(const struct rewrite_context *context, const struct site *site,
                           proposal_list *proposals)
{
    struct arena *arena = context->arena;
    if (!site->cuda_call || !node_calls(site->cuda_call, CALL_DEVICE_WAIT) ||
        !was_always_needless(context->analysis, site))
        return NULL;
    struct node *copy = download_below(context, site->statement);
    struct node *size = copy ? node_child(copy, copy->library->size - 1) : NULL;
    const char *test = size ? test_for_no_bytes(arena, size) : NULL;
    struct wait_question question = {site->statement, .copy_with_bytes = copy};
    if (!test || check_wait(arena, context->flow, context->usage, &question))
        return NULL;
    struct proposal proposal = {.action = "wait only if the download below, which waits too, has no bytes"};
    edit_replace(arena, &proposal.edits, site->statement,
                 lines_under(arena, site->statement, test, statement_lines(arena, site->statement), NULL));
    array_push(&proposal.removed, site->statement);
    array_push(&proposal.quoted, size);
    array_each (event, &site->events)
        array_push(&proposal.changes, (struct change){.event = *event, .flags = CHANGE_DROP});
    array_push(proposals, proposal);
    return NULL;
}

const struct statement_rewrite wait_if_empty = {"sync.unnecessary", propose};
