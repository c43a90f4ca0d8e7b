#include "analyzer/replay/gpu_clock.h"

#include "analyzer/model/calls.h"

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
