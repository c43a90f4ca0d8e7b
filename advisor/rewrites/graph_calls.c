#include "advisor/rewrites/graph_calls.h"

#include <string.h>

#include "advisor/edit/launch_text.h"
#include "advisor/prove/held_work.h"
#include "advisor/rewrites/library_routines.h"
#include "advisor/rewrites/noted_calls.h"
#include "advisor/rewrites/read_backs.h"
#include "advisor/rewrites/reuse.h"
#include "analyzer/model/calls.h"
#include "analyzer/model/places.h"

#define FILLS "cudaMemset cudaMemsetAsync"
#define COPIES "cudaMemcpy cudaMemcpyAsync"

// Whichever form the loop has.
static bool may_go_into_graph(const struct node *call)
{
    if (node_calls(call, CALL_LIBRARY_WORK))
        return routine_can_be_captured(call) || routine_scalars(call) || routine_gives_number(call);
    return call->flags & NODE_IS_LAUNCH || (call->library && matches_any(call->name, FILLS " " COPIES));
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
    return may_go_into_graph(call) && has_edit_within(context, call, "IN_GRAPH* *_in_graph*");
}

// A new stream takes away the workspace that the program has set. The older API has no handles.
static bool can_direct_handle(const struct rewrite_context *context, const struct node *call)
{
    const struct program *program = context->flow->program;
    return call->first_child->flags & NODE_IS_POINTER && argument_text(context->arena, call, 0) &&
           !program_find_call(program, "cublasSetWorkspace*") &&
           !check_helper_room(context->arena, program, call);
}

static bool can_hold(const struct rewrite_context *context, struct node *call, enum graph_form form)
{
    if (graph_call_is_written(context, call))
        return true;
    if (call->flags & NODE_IS_REPLACED || node_is_removed(call) ||
        node_array_has(&context->accepted->unheld_calls, call) || has_edit_within(context, call, "*") ||
        call->function->is_c || !function_is_readable(call->function) ||
        !call_can_be_held(context->flow, call))
        return false;
    if (node_calls(call, CALL_LIBRARY_WORK))
        return can_direct_handle(context, call) &&
               (routine_can_be_captured(call) || (form == FORM_NOTED && routine_can_be_noted(context, call)));
    if (!(call->flags & NODE_IS_LAUNCH))
        return !(call->flags & NODE_IN_MACRO) && !check_can_rename(context, &(node_array){&call, 1, 1}) &&
               (!is_read_back(context, call) ||
                (form == FORM_NOTED && download_can_be_watched(context, call)));
    return find_configuration(call).parts > 0 &&
           !check_helper_room(context->arena, context->flow->program, call);
}

unsigned graph_call_marks(const struct rewrite_context *context, const struct node *call,
                          enum graph_form form)
{
    unsigned role = is_read_back(context, call) ? MARK_READS_BACK : MARK_IS_HELD;
    if (call->flags & NODE_IS_LAUNCH || (role == MARK_READS_BACK && node_calls(call, CALL_COPY)))
        return role;
    bool is_noted = graph_call_is_written(context, call)
                        ? has_edit_within(context, call, "*noted_* blas_in_* sparse_in_* result_in_*")
                        : form == FORM_NOTED &&
                              (!node_calls(call, CALL_LIBRARY_WORK) || routine_can_be_noted(context, call));
    return is_noted ? role | MARK_IS_KEPT : role;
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
    const struct event *first = analysis_event(context->analysis, path->events[0]);
    return path->operation == OP_LAUNCH || path->operation == OP_MEMSET ||
           copy_direction(context->analysis->recording, first) == DIRECTION_ON_DEVICE;
}

// A routine that is noted takes all its calls of CUDA along.
static bool takes_path(const struct rewrite_context *context, const struct node *call,
                       const struct call_path *path, enum graph_form form)
{
    bool is_download = path_downloads_few_bytes(context->analysis, path);
    if (!node_calls(call, CALL_LIBRARY_WORK))
        return is_read_back(context, call) ? is_download : is_work_on_device(context, path);
    if (is_work_on_device(context, path) || routine_gives_number(call))
        return true;
    return path->operation == OP_ERROR_QUERY && graph_call_marks(context, call, form) & MARK_IS_KEPT;
}

node_array graph_calls_of_path(const struct rewrite_context *context, const struct call_path *path,
                               enum graph_form form)
{
    const struct recording *recording = context->analysis->recording;
    if (path->is_intended || !stack_site(recording, path->stack))
        return (node_array){0};
    node_array calls = calls_at_frame(context->flow->program, stack_site(recording, path->stack));
    const char *library = stack_library_call(context->arena, recording, path->stack);
    size_t count = 0;
    bool can_all = true;
    array_each (call, &calls) {
        if (!makes_calls_of(*call, path, library))
            continue;
        can_all = can_all && may_go_into_graph(*call) && takes_path(context, *call, path, form) &&
                  can_hold(context, *call, form);
        calls.items[count++] = *call;
    }
    calls.count = can_all ? count : 0;
    return calls;
}

struct helper_options graph_helper_options(struct arena *arena)
{
    return (struct helper_options){.value = arena_format(arena, "%d", CALLS_BEFORE_GRAPHS)};
}

const char *graph_helper(const struct rewrite_context *context, const struct node *user, const char *name,
                         struct proposal *proposal)
{
    return helper_add(context->arena, &proposal->helpers, user, name, graph_helper_options(context->arena));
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
}

static void write_routine(const struct rewrite_context *context, struct node *call, enum graph_form form,
                          struct proposal *proposal)
{
    if (form == FORM_NOTED && routine_can_be_noted(context, call))
        write_noted_routine(context, call, proposal);
    else
        write_handle(context, call, proposal);
    proposal->widens_rare_wait |= routine_gives_number(call); // it is the wait that cuBLAS made
    const char *library = starts_with(call->name, "cublas") ? "cuBLAS" : "cuSPARSE";
    proposal->doubt =
        either(proposal->doubt,
               arena_format(context->arena,
                            "%s may choose other kernels for a graph, which round differently", library));
}

static void write_fill_or_copy(const struct rewrite_context *context, struct node *call, enum graph_form form,
                               struct proposal *proposal)
{
    bool reads_back = is_read_back(context, call);
    bool is_noted = form == FORM_NOTED && !reads_back;
    bool is_async = ends_with(call->name, "Async");
    const char *helper = matches_any(call->name, FILLS) ? "memset_in_graph" : "copy_in_graph";
    helper = reads_back ? "download_in_graph" : helper;
    struct helper_options options = graph_helper_options(context->arena);
    options.tags = arena_format(context->arena, "%s %s", is_async ? "async" : "", is_noted ? "noted" : "");
    options.own_name =
        arena_format(context->arena, "%s%s%s", is_async ? "async_" : "", is_noted ? "noted_" : "", helper);
    rename_to_helper(context, call, helper, options, proposal);
}

void graph_call_write(const struct rewrite_context *context, struct node *call, enum graph_form form,
                      struct proposal *proposal)
{
    if (graph_call_is_written(context, call))
        return;
    if (node_calls(call, CALL_LIBRARY_WORK))
        write_routine(context, call, form, proposal);
    else if (!(call->flags & NODE_IS_LAUNCH))
        write_fill_or_copy(context, call, form, proposal);
    else if (form == FORM_NOTED && launch_can_be_noted(context, call))
        write_noted_launch(context, call, proposal);
    else
        write_launch(context, call, proposal);
}
