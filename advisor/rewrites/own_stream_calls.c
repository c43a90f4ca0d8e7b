#include "advisor/rewrites/own_stream_calls.h"

#include <string.h>

#include "advisor/edit/launch_text.h"
#include "advisor/rewrites/reuse.h"

#define OWN_STREAM "cudaStreamPerThread"

bool call_is_in_default_stream(const struct node *call, enum operation operation)
{
    bool is_of_kind =
        (operation == OP_LAUNCH && (call->flags & NODE_IS_LAUNCH || node_calls(call, CALL_LAUNCH))) ||
        (operation == OP_COPY && node_calls(call, CALL_COPY)) ||
        (operation == OP_MEMSET && node_calls(call, CALL_MEMSET)) ||
        (operation == OP_DEVICE_WAIT && node_calls(call, CALL_DEVICE_WAIT)) ||
        (operation == OP_STREAM_WAIT && node_calls(call, CALL_STREAM_WAIT));
    return is_of_kind && !node_stream(call);
}

// NULL if the call leaves it out.
static const struct node *written_stream(const struct node *call)
{
    const struct node *stream = call->library ? node_child(call, call->library->stream - 1) : NULL;
    if (call->flags & NODE_IS_LAUNCH) {
        each_child (child, call)
            stream = child;
    }
    return stream && stream->end != 0 ? stream : NULL;
}

static bool has_own_text(const struct rewrite_context *context, const struct node *stream)
{
    return !stream || simple_text(context->arena, stream);
}

// A call in a macro's body can only be given another name.
const char *check_own_stream_call(const struct rewrite_context *context, struct node *call)
{
    const char *names =
        "cudaMemcpy cudaMemcpyAsync cudaMemcpy2DAsync cudaMemset cudaMemset2D cudaMemset*Async "
        "cudaLaunchKernel cudaDeviceSynchronize cudaStreamSynchronize";
    const char *place = node_place(context->arena, call);
    bool is_launch = call->flags & NODE_IS_LAUNCH;
    if (!is_launch && !matches_any(call->name, names))
        return arena_format(context->arena, "`%s` at %s is not moved to another stream", call->name, place);
    if (call->flags & NODE_IS_REPLACED)
        return "another edit changes the same lines";
    if (call->flags & NODE_IN_MACRO || !function_is_readable(call->function) ||
        !has_own_text(context, written_stream(call)) || (is_launch && find_configuration(call).parts == 0))
        return arena_format(context->arena, "the call at %s is not written out", place);
    return is_launch ? check_helper_room(context->arena, context->flow->program, call)
                     : check_can_rename(context, &(node_array){&call, 1, 1});
}

static void add_stream_to_launch(const struct node *launch, struct proposal *proposal)
{
    struct configuration configuration = find_configuration(launch);
    bool has_shared_bytes = configuration.parts == CONFIGURATION_PARTS - 1;
    edit_bytes(&proposal->edits, launch, configuration.end, configuration.end,
               has_shared_bytes ? ", " OWN_STREAM : ", 0, " OWN_STREAM);
}

static void add_stream_to_call(struct arena *arena, const struct node *call, struct proposal *proposal)
{
    if (node_calls(call, CALL_DEVICE_WAIT)) {
        edit_bytes(&proposal->edits, call, expression_start(call), expression_end(call),
                   stream_wait_like(arena, call, OWN_STREAM));
        return;
    }
    const struct node *shared_bytes =
        node_calls(call, CALL_LAUNCH) ? node_child(call, call->library->stream - 2) : call;
    if (call->library->stream == 0)
        edit_rename_call(&proposal->edits, call, arena_format(arena, "%sAsync", call->name));
    edit_add_last_argument(arena, &proposal->edits, call,
                           shared_bytes && shared_bytes->end != 0 ? OWN_STREAM : "0, " OWN_STREAM);
}

void write_own_stream_call(const struct rewrite_context *context, struct node *call,
                           struct proposal *proposal)
{
    const struct node *stream = written_stream(call);
    if (node_calls(call, CALL_COPY) && !call->library->is_async) {
        rename_to_helper(context, call, "copy_in_own_stream", (struct helper_options){0}, proposal);
        return;
    }
    if (stream)
        edit_bytes(&proposal->edits, call, stream->start, stream->end, OWN_STREAM);
    else if (call->flags & NODE_IS_LAUNCH)
        add_stream_to_launch(call, proposal);
    else
        add_stream_to_call(context->arena, call, proposal);
    array_push(&proposal->replaced, call);
}
