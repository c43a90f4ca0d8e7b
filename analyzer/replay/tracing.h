// What recording adds to a run beside the time that the collector measures itself: CUPTI's work inside the
// calls, its way to the collector's callbacks and back, the delivery of a guard's fault, and the kernel
// that hashes an upload's destination.
#pragma once

#include "store/recording.h"

// These are estimates. A zeroed one takes nothing out.
struct tracing_costs {
    int64_t in_call_ns[OP_COUNT];
    int64_t in_untimed_call_ns[OP_COUNT]; // one whose GPU time is estimated
    int64_t before_call_ns[OP_COUNT];
    int64_t hashing_ns; // from the launch of the collector's kernel until a copy behind it can begin
};

// From the calibration, from the shortest times between two calls of the run, and from its untimed calls.
struct tracing_costs tracing_costs_find(const struct recording *recording);

// Whether that kernel is known to have run just before this call.
bool tracing_hashed_destination(const struct recording *recording, const struct event *event);

// The spans in which CUPTI set itself up, as it does for each new context. They are sorted by their start.
typedef ARRAY(struct span) set_up_spans;

set_up_spans tracing_set_up_spans(const struct recording *recording);

// How much of the call its thread spent in those.
int64_t tracing_set_up_ns(const set_up_spans *spans, const struct event *event);

// `units` times a cost of costs.h, or `fallback_ns` if the recording lacks it.
int64_t calibrated_ns(const struct recording *recording, const char *cost, uint64_t units,
                      int64_t fallback_ns);
