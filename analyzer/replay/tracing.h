// What recording adds to a run beside the time that the collector measures itself: CUPTI's work inside the
// calls, its way to the collector's callbacks and back, and the delivery of a guard's fault.
#pragma once

#include "store/recording.h"

// These are estimates. A zeroed one takes nothing out.
struct tracing_costs {
    int64_t in_call_ns[OP_COUNT];
    int64_t before_call_ns[OP_COUNT];
};

// From the calibration, and from the shortest times between two calls of the run.
struct tracing_costs tracing_costs_find(const struct recording *recording);

// The spans in which CUPTI set itself up, as it does for each new context. They are sorted by their start.
typedef ARRAY(struct span) set_up_spans;

set_up_spans tracing_set_up_spans(const struct recording *recording);

// How much of the call its thread spent in those.
int64_t tracing_set_up_ns(const set_up_spans *spans, const struct event *event);

// `units` times a cost of costs.h, or `fallback_ns` if the recording lacks it.
int64_t calibrated_ns(const struct recording *recording, const char *cost, uint64_t units,
                      int64_t fallback_ns);
