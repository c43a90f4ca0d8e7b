#include "advisor/rewrites/graph_calls.h"

#include <string.h>

#include "advisor/edit/launch_text.h"
#include "advisor/prove/held_work.h"
#include "advisor/rewrites/reuse.h"
#include "analyzer/model/calls.h"
#include "analyzer/model/places.h"

static const char *helper_for(const struct node *call)
{
    if (call->flags & NODE_IS_LAUNCH)
        return "IN_GRAPH";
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

static bool can_hold(const struct rewrite_context *context, struct node *call)
{
    if (graph_call_is_written(context, call))
        return true;
    if (call->flags & NODE_IS_REPLACED || node_is_removed(call) ||
        node_array_has(&context->accepted->unheld_calls, call) || has_edit_within(context, call, "*") ||
        call->function->is_c || !function_is_readable(call->function) ||
        !call_can_be_held(context->flow, call))
        return false;
    if (!(call->flags & NODE_IS_LAUNCH))
        return !(call->flags & NODE_IN_MACRO) && !check_can_rename(context, &(node_array){&call, 1, 1});
    return find_configuration(call).parts > 0 &&
           !check_helper_room(context->arena, context->flow->program, call);
}

static bool makes_calls_of(const struct node *call, const struct call_path *path)
{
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
    return has_no_host_side && stack_site(recording, path->stack) &&
           !stack_library_call(context->arena, recording, path->stack);
}

node_array graph_calls_of_path(const struct rewrite_context *context, const struct call_path *path)
{
    if (path->is_intended || !is_work_on_device(context, path))
        return (node_array){0};
    node_array calls =
        calls_at_frame(context->flow->program, stack_site(context->analysis->recording, path->stack));
    size_t count = 0;
    bool can_all = true;
    array_each (call, &calls) {
        if (!makes_calls_of(*call, path))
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

void graph_call_write(const struct rewrite_context *context, struct node *call, struct proposal *proposal)
{
    if (graph_call_is_written(context, call))
        return;
    if (call->flags & NODE_IS_LAUNCH) {
        write_launch(context, call, proposal);
        return;
    }
    struct helper_options options = options_for_all(context->arena);
    if (ends_with(call->name, "Async")) {
        options.tags = "async";
        options.own_name = arena_format(context->arena, "async_%s", helper_for(call));
    }
    rename_to_helper(context, call, helper_for(call), options, proposal);
}
