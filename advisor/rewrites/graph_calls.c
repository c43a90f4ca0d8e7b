#include "advisor/rewrites/graph_calls.h"

#include <string.h>

#include "advisor/edit/launch_text.h"
#include "advisor/prove/held_work.h"
#include "advisor/rewrites/reuse.h"
#include "analyzer/model/calls.h"
#include "analyzer/model/places.h"

// Routines that give the host no result, and take no array of pointers.
#define BLAS_WITHOUT_RESULT                                                                       \
    "cublas?axpy* cublas?scal* cublas?copy* cublas?swap* cublas?gemv_v2 cublas?ger* cublas?geam " \
    "cublas?dgmm cublas?gemm_v2 cublas?gemmStridedBatched cublasGemmEx cublasGemmStridedBatchedEx"

static const char *helper_for(const struct node *call)
{
    if (call->flags & NODE_IS_LAUNCH)
        return "IN_GRAPH";
    if (node_calls(call, CALL_LIBRARY_WORK))
        return matches_any(call->name, BLAS_WITHOUT_RESULT) ? "handle_in_graph" : NULL;
    if (call->library && matches_any(call->name, "cudaMemset cudaMemsetAsync"))
        return "memset_in_graph";
    return call->library && matches_any(call->name, "cudaMemcpy cudaMemcpyAsync") ? "copy_in_graph" : NULL;
}

static bool has_edit_within(const struct rewrite_context *context, const struct node *call,
                            const char *patterns)
{
    array_each (edit, &context->accepted->edits) {
        if (edit->source == call->function->source && call->start <= edit->start && edit->start < call->end &&
            matches_any(edit->replacement, patterns))
            return true;
    }
    return false;
}

bool graph_call_is_written(const struct rewrite_context *context, const struct node *call)
{
    return helper_for(call) && has_edit_within(context, call, "IN_GRAPH* *_in_graph*");
}

// A new stream takes away the workspace that the program has set. The older API has no handles.
static bool can_direct_handle(const struct rewrite_context *context, const struct node *call)
{
    const struct program *program = context->flow->program;
    return call->first_child->flags & NODE_IS_POINTER && argument_text(context->arena, call, 0) &&
           !program_find_call(program, "cublasSetWorkspace*") &&
           !check_helper_room(context->arena, program, call);
}

static bool can_hold(const struct rewrite_context *context, struct node *call)
{
    if (graph_call_is_written(context, call))
        return true;
    if (call->flags & NODE_IS_REPLACED || node_is_removed(call) ||
        node_array_has(&context->accepted->unheld_calls, call) || has_edit_within(context, call, "*") ||
        call->function->is_c || !function_is_readable(call->function) ||
        !call_can_be_held(context->flow, call))
        return false;
    if (node_calls(call, CALL_LIBRARY_WORK))
        return can_direct_handle(context, call);
    if (!(call->flags & NODE_IS_LAUNCH))
        return !(call->flags & NODE_IN_MACRO) && !check_can_rename(context, &(node_array){&call, 1, 1});
    return find_configuration(call).parts > 0 &&
           !check_helper_room(context->arena, context->flow->program, call);
}

static bool makes_calls_of(const struct node *call, const struct call_path *path, const char *library)
{
    if (library)
        return node_calls(call, CALL_LIBRARY_WORK);
    if (path->operation == OP_LAUNCH)
        return call->flags & NODE_IS_LAUNCH;
    return node_calls(call, path->operation == OP_COPY ? CALL_COPY : CALL_MEMSET);
}

static bool is_work_on_device(const struct rewrite_context *context, const struct call_path *path)
{
    const struct recording *recording = context->analysis->recording;
    const struct event *first = analysis_event(context->analysis, path->events[0]);
    bool has_no_host_side = path->operation == OP_LAUNCH || path->operation == OP_MEMSET ||
                            copy_direction(recording, first) == DIRECTION_ON_DEVICE;
    return has_no_host_side && stack_site(recording, path->stack);
}

node_array graph_calls_of_path(const struct rewrite_context *context, const struct call_path *path)
{
    if (path->is_intended || !is_work_on_device(context, path))
        return (node_array){0};
    node_array calls =
        calls_at_frame(context->flow->program, stack_site(context->analysis->recording, path->stack));
    const char *library = stack_library_call(context->arena, context->analysis->recording, path->stack);
    size_t count = 0;
    bool can_all = true;
    array_each (call, &calls) {
        if (!makes_calls_of(*call, path, library))
            continue;
        can_all = can_all && helper_for(*call) && can_hold(context, *call);
        calls.items[count++] = *call;
    }
    calls.count = can_all ? count : 0;
    return calls;
}

static struct helper_options options_for_all(struct arena *arena)
{
    return (struct helper_options){.value = arena_format(arena, "%d", CALLS_BEFORE_GRAPHS)};
}

const char *graph_helper(const struct rewrite_context *context, const struct node *user, const char *name,
                         struct proposal *proposal)
{
    return helper_add(context->arena, &proposal->helpers, user, name, options_for_all(context->arena));
}

static void write_launch(const struct rewrite_context *context, struct node *launch,
                         struct proposal *proposal)
{
    struct configuration configuration = find_configuration(launch);
    const char *name = graph_helper(context, launch, "IN_GRAPH", proposal);
    const char *defaults = &", 0, 0"[strlen(", 0") * (configuration.parts + 2 - CONFIGURATION_PARTS)];
    edit_bytes(&proposal->edits, launch, configuration.start, configuration.start,
               arena_format(context->arena, "%s(", name));
    edit_bytes(&proposal->edits, launch, configuration.end, configuration.end,
               arena_format(context->arena, "%s)", defaults));
    array_push(&proposal->replaced, launch);
}

static void write_handle(const struct rewrite_context *context, struct node *call, struct proposal *proposal)
{
    uint32_t start = first_argument_start(call);
    uint32_t end = start + (uint32_t)strlen(argument_text(context->arena, call, 0));
    const char *name = graph_helper(context, call, "handle_in_graph", proposal);
    edit_bytes(&proposal->edits, call, start, start, arena_format(context->arena, "%s(", name));
    edit_bytes(&proposal->edits, call, end, end, ", __LINE__)");
    array_push(&proposal->replaced, call);
    proposal->doubt =
        either(proposal->doubt, "cuBLAS may choose other kernels for a graph, which round differently");
}

void graph_call_write(const struct rewrite_context *context, struct node *call, struct proposal *proposal)
{
    if (graph_call_is_written(context, call))
        return;
    if (call->flags & NODE_IS_LAUNCH) {
        write_launch(context, call, proposal);
        return;
    }
    if (node_calls(call, CALL_LIBRARY_WORK)) {
        write_handle(context, call, proposal);
        return;
    }
    struct helper_options options = options_for_all(context->arena);
    if (ends_with(call->name, "Async")) {
        options.tags = "async";
        options.own_name = arena_format(context->arena, "async_%s", helper_for(call));
    }
    rename_to_helper(context, call, helper_for(call), options, proposal);
}
