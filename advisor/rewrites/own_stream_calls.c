#include "advisor/rewrites/own_stream_calls.h"

#include <ctype.h>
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

static bool names_stream(const struct node *call)
{
    if (call->flags & NODE_IS_LAUNCH)
        return find_configuration(call).parts == CONFIGURATION_PARTS;
    const struct node *stream = node_child(call, call->library->stream - 1);
    return stream && stream->end != 0;
}

// The last argument, if it is one of the words for stream 0. Otherwise an edit without a source.
static struct text_edit find_stream_word(struct arena *arena, const struct node *call)
{
    struct source *source = call->function->source;
    const char *text = source->contents.items;
    uint32_t end = call->flags & NODE_IS_LAUNCH ? find_configuration(call).end : expression_end(call) - 1;
    while (isspace((unsigned char)text[end - 1]))
        end--;
    uint32_t start = end;
    while (strchr(WORD_CHARACTERS, text[start - 1]))
        start--;
    uint32_t before = start - 1;
    while (isspace((unsigned char)text[before]))
        before--;
    bool is_whole = strchr(",(", text[before]) &&
                    matches_any(source_slice(arena, source, start, end), "0 NULL nullptr cudaStreamDefault");
    return (struct text_edit){is_whole ? source : NULL, start, end};
}

// NULL if the call is changed in place. One in a macro's body can only be given another name.
static const char *helper_for(const struct node *call)
{
    if (call->flags & NODE_IS_LAUNCH)
        return NULL;
    if (same_string(call->name, "cudaMemcpy"))
        return "copy_in_own_stream";
    if (call->flags & NODE_IN_MACRO && same_string(call->name, "cudaMemset"))
        return "memset_in_own_stream";
    return call->flags & NODE_IN_MACRO && same_string(call->name, "cudaDeviceSynchronize")
               ? "wait_for_own_stream"
               : NULL;
}

static const char *check_in_place(const struct rewrite_context *context, struct node *call)
{
    const char *names = "cudaMemcpyAsync cudaMemcpy2DAsync cudaMemset cudaMemset2D cudaMemset*Async "
                        "cudaLaunchKernel cudaDeviceSynchronize cudaStreamSynchronize";
    const char *place = node_place(context->arena, call);
    const char *hidden =
        arena_format(context->arena, "the stream of the call at %s is not written out", place);
    bool is_launch = call->flags & NODE_IS_LAUNCH;
    if (!is_launch && !matches_any(call->name, names))
        return arena_format(context->arena, "`%s` at %s has to stay in the default stream", call->name,
                            place);
    if (call->flags & NODE_IS_REPLACED || node_is_removed(call))
        return "another edit changes the same lines";
    if (call->flags & NODE_IN_MACRO || !function_is_readable(call->function) ||
        (is_launch && find_configuration(call).parts == 0))
        return hidden;
    const char *problem = is_launch ? check_helper_room(context->arena, context->flow->program, call)
                                    : check_can_rename(context, &(node_array){&call, 1, 1});
    return !problem && names_stream(call) && !find_stream_word(context->arena, call).source ? hidden
                                                                                            : problem;
}

// cudaMemset blocks if its target is pinned, and the asynchronous form never does.
static const char *find_blocking_fill(const struct rewrite_context *context, const struct node *call)
{
    if (!node_is_blocking_fill(call))
        return NULL;
    id_set target = {0};
    bool may_block = false;
    flow_argument_memory(context->flow, call->first_child, &target);
    array_each (cell, &target)
        may_block = may_block || (*cell > CELL_ANY && !cell_is_on_device(context->flow->cells, *cell));
    array_free(&target);
    return may_block
               ? arena_format(context->arena, "the fill at %s may be of pinned memory, and then it blocks",
                              node_place(context->arena, call))
               : NULL;
}

const char *add_own_stream_call(const struct rewrite_context *context, struct node *call, node_array *calls)
{
    if (node_array_has(calls, call))
        return NULL;
    size_t first = calls->count;
    array_push(calls, call);
    if (!helper_for(call))
        return either(find_blocking_fill(context, call), check_in_place(context, call));
    array_each (other, &context->flow->program->calls) {
        if (calls_share_name(*other, call) && !node_array_has(calls, *other))
            array_push(calls, *other);
    }
    const char *problem =
        check_can_rename(context, &(node_array){calls->items + first, calls->count - first});
    for (size_t i = first; i < calls->count; i++)
        problem = either(problem, find_blocking_fill(context, calls->items[i]));
    return problem;
}

static void replace_stream_word(struct arena *arena, const struct node *call, struct proposal *proposal)
{
    struct text_edit word = find_stream_word(arena, call);
    edit_bytes(&proposal->edits, call, word.start, word.end, OWN_STREAM);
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
    if (helper_for(call)) {
        rename_to_helper(context, call, helper_for(call), (struct helper_options){0}, proposal);
        return;
    }
    if (names_stream(call))
        replace_stream_word(context->arena, call, proposal);
    else if (call->flags & NODE_IS_LAUNCH)
        add_stream_to_launch(call, proposal);
    else
        add_stream_to_call(context->arena, call, proposal);
    array_push(&proposal->replaced, call);
}
