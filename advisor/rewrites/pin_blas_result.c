// Has cuBLAS write a number straight into pinned memory, in device pointer mode. The host still waits for it,
// so it may do anything with the number.
#include "advisor/rewrites/library_routines.h"
#include "advisor/rewrites/reuse.h"
#include "analyzer/model/places.h"

static const char *check_calls(const struct rewrite_context *context, const node_array *calls)
{
    array_each (call, calls) {
        if ((*call)->function->is_c || (*call)->flags & NODE_IN_MACRO || !routine_has_plain_arguments(*call))
            return "the call of cuBLAS is not written out in C++, with plain pointers";
        if (flow_may_run_in_parallel(context->flow, *call))
            return "the call may run on several threads";
    }
    if (context->flow->threads.flags & (EFFECT_GPU_WORK | EFFECT_UNKNOWN | EFFECT_HIDDEN))
        return "another thread may use the handle while its pointer mode is changed";
    if (program_changes_device(context) || program_captures(context))
        return "the program may use several devices, or capture a graph";
    if (!program_find_call(context->flow->program, "cuda[A-Z]*"))
        return "the program may not be linked with CUDA's runtime";
    const char *problem = check_can_rename(context, calls);
    return problem ? problem : find_reset_between(context->arena, context->flow, calls, calls);
}

static void predict(const struct analysis *analysis, const struct node *call, change_list *changes)
{
    id_array events = events_of_call(analysis, call, OP_COPY);
    array_each (event, &events)
        array_push(changes, (struct change){*event, CHANGE_DROP | CHANGE_KEEP_WAIT});
    array_free(&events);
}

static void add_proposal(const struct rewrite_context *context, const node_array *calls,
                         proposal_list *proposals)
{
    struct arena *arena = context->arena;
    const struct node *first = calls->items[0];
    const char *routine = routine_as_written(arena, first);
    struct proposal proposal = {
        .action = arena_format(arena, "have %s write its result straight into pinned memory", routine),
        .doubt = routine_gives_sum(first)
                     ? "cuBLAS does not promise the same rounding in both of its pointer modes"
                     : NULL,
        .assumption = "a difference in the last digits of the result does not matter",
        .widens_rare_wait = true, // it is the wait that cuBLAS made
    };
    array_each (call, calls) {
        rename_to_helper(context, *call, "result_without_copy", (struct helper_options){0}, &proposal);
        edit_add_first_argument(arena, &proposal.edits, *call, routine);
    }
    predict(context->analysis, first, &proposal.changes);
    array_push(proposals, proposal);
}

static const char *propose(const struct rewrite_context *context, const struct finding *finding,
                           proposal_list *proposals)
{
    if (!stack_library_call(context->arena, context->analysis->recording, finding->path->stack))
        return NULL;
    node_array calls = calls_of_path(context, finding->path, routine_gives_number);
    const char *problem = calls.count > 0
                              ? check_calls(context, &calls)
                              : "the line has no single call of cuBLAS's dot, nrm2, asum, amax or amin";
    if (!problem && is_first_on_its_line(context, finding))
        add_proposal(context, &calls, proposals);
    array_free(&calls);
    return problem;
}

const struct buffer_rewrite pin_blas_result = {"sync.readback", propose, .turn = TURN_LEFT_OVER};
