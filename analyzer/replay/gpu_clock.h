// When each stream, context and CUDA event will be done, as the driver really orders them.
// The measurement of a recording and its replay both keep one.
#pragma once

#include "store/recording.h"

struct context_clock {
    int64_t all_end_ns;
    int64_t blocking_end_ns; // of the legacy stream and of those that take turns with it
    int64_t legacy_end_ns;
};

struct gpu_clock {
    const struct recording *recording;
    int64_t *stream_ends_ns;
    int64_t *cuda_event_times_ns;
    struct context_clock *contexts;
};

void gpu_clock_init(struct gpu_clock *clock, const struct recording *recording);
void gpu_clock_free(struct gpu_clock *clock);

// When a stream's next operation can start.
static inline int64_t gpu_clock_ready_ns(const struct gpu_clock *clock, uint32_t stream)
{
    const struct stream *described = &clock->recording->streams.items[stream];
    const struct context_clock *context = &clock->contexts[described->context];
    if (described->kind == STREAM_LEGACY)
        return context->blocking_end_ns;
    return GREATER(clock->stream_ends_ns[stream],
                   described->kind == STREAM_BLOCKING ? context->legacy_end_ns : 0);
}

// When the work is done that this call waits for, if it waits.
int64_t gpu_clock_awaited_ns(const struct gpu_clock *clock, const struct event *event);

// Adds an operation to its stream. It ends at `end_ns`, or when the stream is ready if that is later.
static inline void gpu_clock_add(struct gpu_clock *clock, const struct event *event, int64_t end_ns)
{
    const struct stream *stream = &clock->recording->streams.items[event->stream];
    struct context_clock *context = &clock->contexts[stream->context];
    end_ns = GREATER(end_ns, gpu_clock_ready_ns(clock, event->stream));
    if (event->operation == OP_STREAM_JOIN)
        end_ns = GREATER(end_ns, clock->cuda_event_times_ns[event->object]);
    if (event->operation == OP_EVENT_RECORD)
        clock->cuda_event_times_ns[event->object] = end_ns;
    clock->stream_ends_ns[event->stream] = end_ns;
    context->all_end_ns = GREATER(context->all_end_ns, end_ns);
    if (stream->kind != STREAM_NON_BLOCKING)
        context->blocking_end_ns = GREATER(context->blocking_end_ns, end_ns);
    if (stream->kind == STREAM_LEGACY)
        context->legacy_end_ns = end_ns;
}
