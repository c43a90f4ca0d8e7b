#include "advisor/rewrites/kept_buffer.h"

// This mirrors the helper `kept_device_buffer`.
enum {
    LARGEST_KEPT_BYTES = 256 << 20
};

static bool is_freed_by_cuda_free(const struct node *node)
{
    return node_calls(node, CALL_ALLOCATE) &&
           matches_any(node->name, "cudaMalloc cudaMallocManaged cudaMallocPitch");
}

const char *complete_kept_family(const struct rewrite_context *context, struct buffer_family *family)
{
    const struct flow *flow = context->flow;
    const struct node *call = program_find_call(flow->program, FREE_MEMORY_QUERIES
                                                " cu*Ipc* cu*BeginCapture* cu*PointerGetAttribute*");
    if (call)
        return arena_format(context->arena, "`%s` at %s could tell that the buffer is kept", call->name,
                            node_place(context->arena, call));
    if (program_changes_device(context))
        return "the program may use several devices";
    const char *problem = buffer_family_complete(
        context->arena, flow, &(struct family_rules){CALL_FREE, is_freed_by_cuda_free}, family);
    bool is_parallel = flow_may_run_in_parallel(flow, family->allocations.items[0]);
    array_each (release, &family->frees) {
        is_parallel = is_parallel || flow_may_run_in_parallel(flow, *release);
        problem = either(problem, same_string((*release)->name, "cudaFree")
                                      ? NULL
                                      : "the buffer may be freed by another function than cudaFree");
    }
    problem = either(problem,
                     family->frees.count == 0 ? "the source does not show where the buffer is freed" : NULL);
    problem = either(problem, is_parallel ? "the buffer may be allocated or freed on several threads" : NULL);
    problem = problem ? problem : check_can_rename(context, &family->allocations);
    problem = problem ? problem : check_can_rename(context, &family->frees);
    return problem ? problem
                   : find_reset_between(context->arena, flow, &family->allocations, &family->allocations);
}

static void predict(const struct analysis *analysis, const struct buffer_family *family,
                    struct proposal *proposal)
{
    id_array events = allocations_made_by(analysis, &family->allocations);
    uint32_t idle_from = 0;
    uint64_t kept_bytes = 0;
    array_each (event, &events) {
        uint32_t allocation = analysis_event(analysis, *event)->object;
        uint64_t bytes = analysis->recording->allocations.items[allocation].bytes;
        if (idle_from > *event || bytes > LARGEST_KEPT_BYTES)
            continue;
        if (bytes == kept_bytes) {
            array_push(&proposal->changes, (struct change){*event, CHANGE_DROP});
            array_push(&proposal->changes, (struct change){idle_from, CHANGE_DROP | CHANGE_KEEP_WAIT});
        }
        idle_from = analysis->lifetimes[allocation].freed;
        kept_bytes = bytes;
        proposal->held_bytes = GREATER(proposal->held_bytes, bytes);
    }
    array_free(&events);
}

static void edit_call(const struct rewrite_context *context, struct node *call, const char *variable,
                      const char *part, struct proposal *proposal)
{
    struct arena *arena = context->arena;
    helper_add(arena, &proposal->helpers, call, "kept_device_state",
               (struct helper_options){.own_name = variable});
    rename_to_part(
        context, call,
        helper_add(arena, &proposal->helpers, call, "kept_device_buffer", (struct helper_options){0}), part,
        proposal);
    edit_add_first_argument(arena, &proposal->edits, call, arena_format(arena, "&%s", variable));
}

const char *edit_kept_family(const struct rewrite_context *context, const struct buffer_family *family,
                             struct proposal *proposal)
{
    const struct node *first = family->allocations.items[0];
    const char *variable = new_variable_name(context, first, name_stem(first), "kept");
    array_each (call, &family->allocations)
        edit_call(context, *call, variable, "take", proposal);
    array_each (call, &family->frees)
        edit_call(context, *call, variable, "give_back", proposal);
    proposal->doubt = either(proposal->doubt, family->doubt);
    proposal->may_wait_for_more = true;
    predict(context->analysis, family, proposal);
    return variable;
}
