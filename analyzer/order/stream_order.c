#include "analyzer/order/stream_order.h"

struct stream_state {
    frontier done;
    uint32_t last_point;
    uint32_t legacy_point_joined;
    bool is_changed; // since its context's `blocking_done` took it in
    bool is_destroyed;
    bool is_forgotten; // by waits for the context
};

struct context_state {
    uint32_t legacy_stream;
    frontier done;          // what a wait for it covers
    frontier blocking_done; // what its blocking streams follow, apart from the changes to these:
    id_array changed_blocking_streams;
    bool legacy_is_behind; // the blocking streams
    bool has_destroyed_streams;
};

struct stream_order {
    const struct recording *recording;
    struct effort *effort;
    struct stream_state *streams;
    struct context_state *contexts;
    frontier *cuda_events;
    frontier answer;
};

static struct context_state *context_of(const struct stream_order *order, uint32_t stream)
{
    return &order->contexts[order->recording->streams.items[stream].context];
}

struct stream_order *stream_order_create(const struct recording *recording, struct effort *effort)
{
    struct stream_order *order = allocate(1, sizeof *order);
    order->recording = recording;
    order->effort = effort;
    order->streams = allocate(recording->streams.count, sizeof *order->streams);
    order->contexts = allocate(recording->context_count, sizeof *order->contexts);
    order->cuda_events = allocate(recording->cuda_event_count, sizeof *order->cuda_events);
    for (uint32_t i = 1; i < recording->streams.count; i++) {
        struct context_state *context = context_of(order, i);
        if (recording->streams.items[i].kind == STREAM_LEGACY)
            context->legacy_stream = i;
    }
    return order;
}

void stream_order_free(struct stream_order *order)
{
    for (size_t i = 0; i < order->recording->streams.count; i++)
        array_free(&order->streams[i].done);
    for (size_t i = 0; i < order->recording->context_count; i++) {
        array_free(&order->contexts[i].done);
        array_free(&order->contexts[i].blocking_done);
        array_free(&order->contexts[i].changed_blocking_streams);
    }
    for (size_t i = 0; i < order->recording->cuda_event_count; i++)
        array_free(&order->cuda_events[i]);
    array_free(&order->answer);
    free(order->streams);
    free(order->contexts);
    free(order->cuda_events);
    free(order);
}

static void take_in_blocking_streams(struct stream_order *order, struct context_state *context)
{
    array_each (stream, &context->changed_blocking_streams) {
        frontier_join(&context->blocking_done, &order->streams[*stream].done, order->effort);
        order->streams[*stream].is_changed = false;
    }
    context->changed_blocking_streams.count = 0;
}

// The legacy stream follows all blocking streams, and each of those follows the legacy stream. NULL if the
// stream is up to date with them.
static const frontier *newly_implied(struct stream_order *order, uint32_t stream)
{
    struct context_state *context = context_of(order, stream);
    const struct stream_state *legacy = &order->streams[context->legacy_stream];
    enum stream_kind kind = order->recording->streams.items[stream].kind;
    if (kind == STREAM_LEGACY && context->legacy_is_behind) {
        take_in_blocking_streams(order, context);
        return &context->blocking_done;
    }
    bool is_behind =
        kind == STREAM_BLOCKING && order->streams[stream].legacy_point_joined != legacy->last_point;
    return is_behind ? &legacy->done : NULL;
}

const frontier *stream_order_prepare(struct stream_order *order, uint32_t stream)
{
    struct stream_state *state = &order->streams[stream];
    struct context_state *context = context_of(order, stream);
    const frontier *implied = newly_implied(order, stream);
    if (implied)
        frontier_join(&state->done, implied, order->effort);
    state->legacy_point_joined = order->streams[context->legacy_stream].last_point;
    if (stream == context->legacy_stream)
        context->legacy_is_behind = false;
    return &state->done;
}

const frontier *stream_order_implied(struct stream_order *order, uint32_t stream)
{
    const frontier *implied = newly_implied(order, stream);
    if (!implied)
        return &order->streams[stream].done;
    frontier_copy(&order->answer, &order->streams[stream].done, order->effort);
    frontier_join(&order->answer, implied, order->effort);
    return &order->answer;
}

void stream_order_append(struct stream_order *order, uint32_t stream, uint32_t index)
{
    struct stream_state *state = &order->streams[stream];
    struct context_state *context = context_of(order, stream);
    struct stream_point reached = {stream, index + 1};
    state->last_point = reached.point;
    frontier_advance(&state->done, reached, order->effort);
    if (!state->is_forgotten) {
        frontier_advance(&context->done, reached, order->effort);
        context->has_destroyed_streams |= state->is_destroyed;
    }
    if (order->recording->streams.items[stream].kind != STREAM_BLOCKING)
        return;
    context->legacy_is_behind = true;
    if (!state->is_changed)
        array_push(&context->changed_blocking_streams, stream);
    state->is_changed = true;
}

void stream_order_record(struct stream_order *order, uint32_t cuda_event, uint32_t stream)
{
    frontier_copy(&order->cuda_events[cuda_event], &order->streams[stream].done, order->effort);
}

// Through events, a context's streams may follow those of others.
static void follow_other_contexts(struct stream_order *order, struct context_state *context,
                                  const frontier *joined)
{
    order->answer.count = 0;
    array_each (entry, joined) {
        if (context_of(order, entry->stream) != context)
            array_push(&order->answer, *entry);
    }
    frontier_join(&context->done, &order->answer, order->effort);
}

void stream_order_join(struct stream_order *order, uint32_t stream, uint32_t cuda_event)
{
    const size_t blank_and_one_context = 2;
    frontier_join(&order->streams[stream].done, &order->cuda_events[cuda_event], order->effort);
    if (order->recording->context_count > blank_and_one_context)
        follow_other_contexts(order, context_of(order, stream), &order->cuda_events[cuda_event]);
}

// No call can name it any more, so only its own work is worth remembering.
void stream_order_destroy(struct stream_order *order, uint32_t stream)
{
    struct stream_state *state = &order->streams[stream];
    state->is_destroyed = true;
    context_of(order, stream)->has_destroyed_streams = true;
    if (order->recording->streams.items[stream].kind == STREAM_LEGACY || state->done.count <= 1)
        return;
    take_in_blocking_streams(order, context_of(order, stream));
    state->legacy_point_joined = 0;
    frontier_free(&state->done, order->effort);
    frontier_advance(&state->done, (struct stream_point){stream, state->last_point}, order->effort);
}

void stream_order_destroy_event(struct stream_order *order, uint32_t cuda_event)
{
    frontier_free(&order->cuda_events[cuda_event], order->effort);
}

uint32_t stream_order_last_point(const struct stream_order *order, uint32_t stream)
{
    return order->streams[stream].last_point;
}

// An heir may get the work of streams that were never destroyed, so it is not forgotten.
void stream_order_merge(struct stream_order *order, uint32_t stream, uint32_t heir)
{
    struct stream_state *into = &order->streams[heir];
    take_in_blocking_streams(order, context_of(order, stream));
    frontier_free(&order->streams[stream].done, order->effort);
    into->last_point = GREATER(into->last_point, order->streams[stream].last_point);
    into->is_destroyed = false;
}

// What CUDA events hold is left, and is brought up to date in the streams that take it in.
void stream_order_follow_heirs(struct stream_order *order, const id_array *streams, const uint32_t *heirs)
{
    array_each (stream, streams)
        frontier_follow_heirs(&order->streams[*stream].done, heirs, order->effort);
    for (size_t i = 0; i < order->recording->context_count; i++) {
        frontier_follow_heirs(&order->contexts[i].done, heirs, order->effort);
        frontier_follow_heirs(&order->contexts[i].blocking_done, heirs, order->effort);
    }
}

const frontier *stream_order_of_stream(const struct stream_order *order, uint32_t stream)
{
    return &order->streams[stream].done;
}

const frontier *stream_order_of_event(const struct stream_order *order, uint32_t cuda_event)
{
    return &order->cuda_events[cuda_event];
}

const frontier *stream_order_of_context(const struct stream_order *order, uint32_t context)
{
    return &order->contexts[context].done;
}

void stream_order_forget_destroyed(struct stream_order *order, uint32_t context)
{
    struct context_state *state = &order->contexts[context];
    if (!state->has_destroyed_streams)
        return;
    size_t kept = 0;
    array_each (entry, &state->done) {
        struct stream_state *stream = &order->streams[entry->stream];
        if (stream->is_destroyed && context_of(order, entry->stream) == state)
            stream->is_forgotten = true;
        else
            state->done.items[kept++] = *entry;
    }
    state->done.count = kept;
    state->has_destroyed_streams = false;
}
