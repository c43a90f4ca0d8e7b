#include "analyzer/gpu_clock.h"

#include "analyzer/calls.h"

struct context_clock {
    int64_t all_end_ns;
    int64_t blocking_end_ns; // of the legacy stream and of those that take turns with it
    int64_t legacy_end_ns;
};

void gpu_clock_init(struct gpu_clock *clock, const struct recording *recording)
{
    *clock = (struct gpu_clock){
        .recording = recording,
        .stream_ends_ns = allocate(recording->streams.count, sizeof *clock->stream_ends_ns),
        .cuda_event_times_ns = allocate(recording->cuda_event_count, sizeof *clock->cuda_event_times_ns),
        .contexts = allocate(recording->context_count, sizeof *clock->contexts),
    };
}

void gpu_clock_free(struct gpu_clock *clock)
{
    free(clock->stream_ends_ns);
    free(clock->cuda_event_times_ns);
    free(clock->contexts);
}

int64_t gpu_clock_ready_ns(const struct gpu_clock *clock, uint32_t stream)
{
    const struct stream *described = &clock->recording->streams.items[stream];
    const struct context_clock *context = &clock->contexts[described->context];
    if (described->kind == STREAM_LEGACY)
        return context->blocking_end_ns;
    return GREATER(clock->stream_ends_ns[stream],
                   described->kind == STREAM_BLOCKING ? context->legacy_end_ns : 0);
}

int64_t gpu_clock_awaited_ns(const struct gpu_clock *clock, const struct event *event)
{
    if (event->operation == OP_EVENT_WAIT || event->operation == OP_EVENT_QUERY)
        return clock->cuda_event_times_ns[event->object];
    if (event->operation == OP_DEVICE_WAIT || event_may_drain_device(event))
        return clock->contexts[event->context].all_end_ns;
    return gpu_clock_ready_ns(clock, event->stream);
}

void gpu_clock_add(struct gpu_clock *clock, const struct event *event, int64_t end_ns)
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
