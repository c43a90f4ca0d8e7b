// Resets the device only after an error, where a program does that again and again.
#include "advisor/prove/resets.h"
#include "advisor/rewrites/reuse.h"

static bool recording_shows_leak(const struct analysis *analysis, uint32_t reset)
{
    for (size_t i = 1; i < analysis->recording->allocations.count; i++) {
        const struct lifetime *life = &analysis->lifetimes[i];
        if (life->allocated < reset && life->freed >= reset &&
            analysis_event(analysis, life->allocated)->operation == OP_ALLOCATE)
            return true;
    }
    return false;
}

static const char *find_doubt(const struct rewrite_context *context, const struct node *reset)
{
    const struct flow *flow = context->flow;
    const struct gpu_work *unseen = find_unseen_work(context->usage);
    if (unseen)
        return arena_format(context->arena, "the code at %s may use the GPU out of sight",
                            step_place(context->arena, unseen->step));
    if (flow->is_open || flow->all.flags & EFFECT_HIDDEN)
        return "a part of the program is out of sight";
    return find_leak_before_reset(context->arena, flow, reset);
}

static const char *propose_for_reset(const struct rewrite_context *context, const struct finding *finding,
                                     struct node *reset, uint32_t last_event, proposal_list *proposals)
{
    const char *problem = check_can_rename(context, &(node_array){&reset, 1, 1});
    if (!problem && (context->flow->graphs.changes_device || context->usage->polling))
        problem = "the reset may be for another device, or may end a kernel";
    problem = problem ? problem : find_state_that_reset_clears(context->arena, context->flow, reset);
    if (!problem && recording_shows_leak(context->analysis, last_event))
        problem = "the reset frees memory that the program does not";
    if (problem)
        return problem;
    struct proposal proposal = {
        .action = arena_format(context->arena, "reset the device at %s only after an error",
                               node_place(context->arena, reset)),
        .doubt = find_doubt(context, reset),
        .assumption = "the program frees all that it makes, and code out of sight needs no new context",
    };
    rename_to_helper(context, reset, "reset_if_failed", (struct helper_options){0}, &proposal);
    change_list_append(&proposal.changes, &finding->changes);
    array_push(proposals, proposal);
    return NULL;
}

static const char *propose(const struct rewrite_context *context, const struct finding *finding,
                           proposal_list *proposals)
{
    const char *problem = NULL;
    if (finding->path->operation != OP_CONTEXT_CREATE && finding->path->operation != OP_CONTEXT_DESTROY)
        return NULL;
    array_each (call, &context->flow->program->calls) {
        if ((*call)->callee || !same_string((*call)->name, "cudaDeviceReset"))
            continue;
        id_array events = events_of_call(context->analysis, *call, OP_CONTEXT_DESTROY);
        if (events.count > 1)
            problem = propose_for_reset(context, finding, *call, *array_last(&events), proposals);
        array_free(&events);
    }
    return problem;
}

const struct buffer_rewrite skip_reset = {"setup.repeated", propose};
