#include "advisor/rewrites/rewrites.h"

void proposal_free(struct proposal *proposal)
{
    array_free(&proposal->edits);
    array_free(&proposal->changes);
    array_free(&proposal->removed);
}

static const char *propose_from_outside(const struct rewrite_context *context, const struct site *site,
                                        struct node *loop, loop_proposer *propose, proposal_list *proposals)
{
    if (!loop)
        return NULL;
    propose_from_outside(context, site, enclosing_loop(loop), propose, proposals);
    return propose(context, site, loop, proposals);
}

const char *propose_for_each_loop(const struct rewrite_context *context, const struct site *site,
                                  loop_proposer *propose, proposal_list *proposals)
{
    size_t before = proposals->count;
    const char *problem =
        propose_from_outside(context, site, enclosing_loop(site->statement), propose, proposals);
    if (proposals->count > before)
        return NULL;
    return problem ? problem
                   : arena_format(context->arena, "the call is in no loop of `%s`",
                                  site->statement->function->name);
}

bool wait_can_follow_loop(const struct analysis *analysis, uint32_t event, const struct node *loop)
{
    const struct wait_verdict *verdict = &analysis->waits[event];
    if (verdict->state <= VERDICT_NEEDLESS)
        return true;
    if (verdict->state != VERDICT_NEEDED || verdict->witness <= event)
        return false;
    const struct event *witness = analysis_event(analysis, verdict->witness);
    return witness->operation == OP_EXIT || (witness->thread == analysis_event(analysis, event)->thread &&
                                             !event_may_be_within(analysis, verdict->witness, loop));
}

bool site_is_checked(const struct site *site)
{
    return !site->cuda_call || call_is_checked(site->cuda_call);
}

const char *device_wait_like(const struct node *call)
{
    return starts_with(call->name, "cuda") ? "cudaDeviceSynchronize()" : "cuCtxSynchronize()";
}
