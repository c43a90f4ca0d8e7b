#include "analyzer/stream_order.h"

struct stream_state {
    frontier done;
    uint32_t legacy_point_joined;
    bool awaits_legacy_join;
    bool is_listed;
    bool is_destroyed;
};

struct context_state {
    uint32_t legacy_stream;
    id_array changed_blocking_streams; // since the legacy stream last followed them
    id_array streams;
};

struct stream_order {
    const struct recording *recording;
    struct stream_state *streams;
    struct context_state *contexts;
    frontier *cuda_events;
    frontier answer;
    frontier merged;
};

static size_t position_of(const frontier *known, uint32_t stream)
{
    size_t low = 0;
    size_t high = known->count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (known->items[middle].stream < stream)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

uint32_t frontier_point(const frontier *known, uint32_t stream)
{
    size_t position = position_of(known, stream);
    return position < known->count && known->items[position].stream == stream ? known->items[position].point
                                                                              : 0;
}

static void join(struct stream_order *order, frontier *into, const frontier *from)
{
    frontier *merged = &order->merged;
    size_t left = 0;
    size_t right = 0;
    merged->count = 0;
    while (left < into->count || right < from->count) {
        bool takes_left = right == from->count ||
                          (left < into->count && into->items[left].stream <= from->items[right].stream);
        struct stream_point next = takes_left ? into->items[left++] : from->items[right++];
        if (merged->count > 0 && array_last(merged)->stream == next.stream)
            array_last(merged)->point = GREATER(array_last(merged)->point, next.point);
        else
            array_push(merged, next);
    }
    into->count = 0;
    array_each (entry, merged)
        array_push(into, *entry);
}

static void advance(struct stream_order *order, frontier *known, struct stream_point reached)
{
    size_t position = position_of(known, reached.stream);
    if (position < known->count && known->items[position].stream == reached.stream)
        known->items[position].point = GREATER(known->items[position].point, reached.point);
    else
        join(order, known, &(frontier){&reached, 1, 1});
}

struct stream_order *stream_order_create(const struct recording *recording)
{
    struct stream_order *order = allocate(1, sizeof *order);
    order->recording = recording;
    order->streams = allocate(recording->streams.count, sizeof *order->streams);
    order->contexts = allocate(recording->context_count, sizeof *order->contexts);
    order->cuda_events = allocate(recording->cuda_event_count, sizeof *order->cuda_events);
    for (uint32_t i = 1; i < recording->streams.count; i++) {
        if (recording->streams.items[i].kind == STREAM_LEGACY)
            order->contexts[recording->streams.items[i].context].legacy_stream = i;
    }
    return order;
}

void stream_order_free(struct stream_order *order)
{
    for (size_t i = 0; i < order->recording->streams.count; i++)
        array_free(&order->streams[i].done);
    for (size_t i = 0; i < order->recording->context_count; i++) {
        array_free(&order->contexts[i].changed_blocking_streams);
        array_free(&order->contexts[i].streams);
    }
    for (size_t i = 0; i < order->recording->cuda_event_count; i++)
        array_free(&order->cuda_events[i]);
    array_free(&order->answer);
    array_free(&order->merged);
    free(order->streams);
    free(order->contexts);
    free(order->cuda_events);
    free(order);
}

static struct context_state *context_of(const struct stream_order *order, uint32_t stream)
{
    return &order->contexts[order->recording->streams.items[stream].context];
}

// The legacy stream follows all blocking streams, and each of those follows the legacy stream.
static void join_implied(struct stream_order *order, uint32_t stream, frontier *into)
{
    const struct context_state *context = context_of(order, stream);
    const frontier *legacy = &order->streams[context->legacy_stream].done;
    enum stream_kind kind = order->recording->streams.items[stream].kind;
    if (kind == STREAM_LEGACY) {
        array_each (blocking, &context->changed_blocking_streams)
            join(order, into, &order->streams[*blocking].done);
    } else if (kind == STREAM_BLOCKING &&
               order->streams[stream].legacy_point_joined != frontier_point(legacy, context->legacy_stream)) {
        join(order, into, legacy);
    }
}

const frontier *stream_order_prepare(struct stream_order *order, uint32_t stream)
{
    struct stream_state *state = &order->streams[stream];
    struct context_state *context = context_of(order, stream);
    join_implied(order, stream, &state->done);
    state->legacy_point_joined =
        frontier_point(&order->streams[context->legacy_stream].done, context->legacy_stream);
    if (stream == context->legacy_stream) {
        array_each (blocking, &context->changed_blocking_streams)
            order->streams[*blocking].awaits_legacy_join = false;
        context->changed_blocking_streams.count = 0;
    }
    return &state->done;
}

void stream_order_append(struct stream_order *order, uint32_t stream, uint32_t index)
{
    struct stream_state *state = &order->streams[stream];
    struct context_state *context = context_of(order, stream);
    advance(order, &state->done, (struct stream_point){stream, index + 1});
    if (order->recording->streams.items[stream].kind == STREAM_BLOCKING && !state->awaits_legacy_join) {
        state->awaits_legacy_join = true;
        array_push(&context->changed_blocking_streams, stream);
    }
    if (!state->is_listed) {
        state->is_listed = true;
        array_push(&context->streams, stream);
    }
}

void stream_order_record(struct stream_order *order, uint32_t cuda_event, uint32_t stream)
{
    order->cuda_events[cuda_event].count = 0;
    join(order, &order->cuda_events[cuda_event], &order->streams[stream].done);
}

void stream_order_join(struct stream_order *order, uint32_t stream, uint32_t cuda_event)
{
    join(order, &order->streams[stream].done, &order->cuda_events[cuda_event]);
}

void stream_order_destroy(struct stream_order *order, uint32_t stream)
{
    order->streams[stream].is_destroyed = true;
}

const frontier *stream_order_of_stream(const struct stream_order *order, uint32_t stream)
{
    return &order->streams[stream].done;
}

const frontier *stream_order_of_event(const struct stream_order *order, uint32_t cuda_event)
{
    return &order->cuda_events[cuda_event];
}

static int compare_points(const void *left_pointer, const void *right_pointer)
{
    const struct stream_point *left = left_pointer;
    const struct stream_point *right = right_pointer;
    return left->stream != right->stream ? COMPARE(left->stream, right->stream)
                                         : COMPARE(right->point, left->point);
}

// Through events, a context's streams may follow those of others.
static void add_to_answer(struct stream_order *order, uint32_t stream, uint32_t context)
{
    const frontier *done = &order->streams[stream].done;
    array_push(&order->answer, (struct stream_point){stream, frontier_point(done, stream)});
    for (size_t i = 0; order->recording->context_count > 2 && i < done->count; i++) {
        if (order->recording->streams.items[done->items[i].stream].context != context)
            array_push(&order->answer, done->items[i]);
    }
}

const frontier *stream_order_of_context(struct stream_order *order, uint32_t context)
{
    order->answer.count = 0;
    array_each (stream, &order->contexts[context].streams)
        add_to_answer(order, *stream, context);
    array_sort(&order->answer, compare_points);
    join(order, &order->answer, &(frontier){0}); // which merges a stream's entries
    return &order->answer;
}

void stream_order_forget_destroyed(struct stream_order *order, uint32_t context)
{
    id_array *streams = &order->contexts[context].streams;
    size_t kept = 0;
    array_each (stream, streams) {
        if (!order->streams[*stream].is_destroyed)
            streams->items[kept++] = *stream;
    }
    streams->count = kept;
}

const frontier *stream_order_implied(struct stream_order *order, uint32_t stream)
{
    order->answer.count = 0;
    join(order, &order->answer, &order->streams[stream].done);
    join_implied(order, stream, &order->answer);
    return &order->answer;
}
