#include "advisor/rewrites/rewrites.h"

void proposal_free(struct proposal *proposal)
{
    array_free(&proposal->edits);
    array_free(&proposal->changes);
    array_free(&proposal->removed);
}

const char *propose_for_each_loop(const struct rewrite_context *context, const struct site *site, loop_proposer *propose,
                                  proposal_list *proposals)
{
    size_t before = proposals->count;
    const char *first_problem = NULL;
    for (struct node *loop = enclosing_loop(site->statement); loop; loop = enclosing_loop(loop)) {
        const char *problem = propose(context, site, loop, proposals);
        first_problem = first_problem ? first_problem : problem;
    }
    if (proposals->count > before)
        return NULL;
    return first_problem ? first_problem : arena_format(context->arena, "the call is in no loop of `%s`", site->statement->function->name);
}

bool wait_can_follow_loop(const struct analysis *analysis, uint32_t event, const struct node *loop)
{
    const struct wait_verdict *verdict = &analysis->waits[event];
    if (verdict->state <= VERDICT_NEEDLESS)
        return true;
    if (verdict->state != VERDICT_NEEDED || verdict->witness <= event)
        return false;
    const struct event *witness = analysis_event(analysis, verdict->witness);
    return witness->operation == OP_EXIT || (witness->thread == analysis_event(analysis, event)->thread && !event_may_be_within(analysis, verdict->witness, loop));
}

bool site_is_checked(const struct site *site)
{
    return !site->cuda_call || call_is_checked(site->cuda_call);
}

const char *device_wait_like(const struct node *call)
{
    return starts_with(call->name, "cuda") ? "cudaDeviceSynchronize()" : "cuCtxSynchronize()";
}
