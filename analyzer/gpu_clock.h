// When each stream, context and CUDA event will be done, as the driver really orders them.
// The measurement of a recording and its replay both keep one.
#pragma once

#include "store/recording.h"

struct gpu_clock {
    const struct recording *recording;
    int64_t *stream_ends_ns;
    int64_t *cuda_event_times_ns;
    struct context_clock *contexts;
};

void gpu_clock_init(struct gpu_clock *clock, const struct recording *recording);
void gpu_clock_free(struct gpu_clock *clock);

// When a stream's next operation can start.
int64_t gpu_clock_ready_ns(const struct gpu_clock *clock, uint32_t stream);

// When the work is done that this call waits for, if it waits.
int64_t gpu_clock_awaited_ns(const struct gpu_clock *clock, const struct event *event);

// Adds an operation to its stream. It ends at `end_ns`, or when the stream is ready if that is later.
void gpu_clock_add(struct gpu_clock *clock, const struct event *event, int64_t end_ns);
