// Removes a wait that none of the statement's calls needed.
#include "advisor/rewrites/rewrites.h"

static const char *propose(const struct rewrite_context *context, const struct site *site,
                           proposal_list *proposals)
{
    size_t kept = 0;
    array_each (event, &site->events)
        kept += analysis_wait(context->analysis, *event)->state != VERDICT_NEEDLESS;
    if (kept > 0)
        return arena_format(context->arena, "%zu of the %zu waits at %s may be needed", kept,
                            site->events.count, node_place(context->arena, site->statement));
    struct wait_question question = {site->statement};
    struct proposal proposal = {
        .action = "remove the wait",
        .doubt = check_wait(context->arena, context->flow, context->usage, &question),
        .assumption = "nothing needs the GPU's results before the next wait",
    };
    if (objection_is_final(proposal.doubt))
        return proposal.doubt;
    edit_remove(context->arena, &proposal.edits, site->statement);
    array_push(&proposal.removed, site->statement);
    array_each (event, &site->events)
        array_push(&proposal.changes, (struct change){.event = *event, .flags = CHANGE_DROP});
    array_push(proposals, proposal);
    return NULL;
}

const struct statement_rewrite remove_wait = {"sync.unnecessary", propose, .allows_condition = true};
