// Removes a fill that a call below overwrites, and a copy that a call above has just made.
#include "advisor/prove/neighbours.h"
#include "advisor/rewrites/rewrites.h"

static void propose_removal(const struct rewrite_context *context, const struct site *site,
                            struct node *neighbour, const char *action, proposal_list *proposals)
{
    struct proposal proposal = {
        arena_format(context->arena, "%s at %s", action, node_place(context->arena, neighbour))};
    edit_remove(context->arena, &proposal.edits, site->statement);
    array_push(&proposal.removed, site->statement);
    array_push(&proposal.replaced, statement_of(neighbour));
    array_each (event, &site->events)
        array_push(&proposal.changes, (struct change){*event, CHANGE_DROP});
    array_push(proposals, proposal);
}

static const char *propose_for_fill(const struct rewrite_context *context, const struct site *site,
                                    proposal_list *proposals)
{
    struct node *later =
        site->cuda_call ? find_overwriting_call(context->flow, context->usage, site->cuda_call) : NULL;
    if (!later)
        return "no copy or fill just below it is certain to write the same bytes";
    propose_removal(context, site, later, "remove the fill, which is overwritten", proposals);
    return NULL;
}

static const char *propose_for_copy(const struct rewrite_context *context, const struct site *site,
                                    proposal_list *proposals)
{
    struct node *earlier =
        site->cuda_call ? find_same_copy_above(context->arena, context->flow, context->usage, site->cuda_call)
                        : NULL;
    if (earlier)
        propose_removal(context, site, earlier, "remove the copy, which repeats the one", proposals);
    return NULL;
}

const struct statement_rewrite remove_overwritten_fill = {"memset.unread", propose_for_fill,
                                                          .allows_condition = true};
const struct statement_rewrite remove_second_copy = {"copy.duplicate", propose_for_copy,
                                                     .allows_condition = true};
