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
