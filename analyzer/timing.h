// Splits the recorded time into the parts that replay puts together again: the host's work between calls,
// each call's own cost, its waiting, and the GPU's work. The collector's time is in none of them.
#pragma once

#include "store/recording.h"

struct call_timing {
    int64_t gap_ns;     // the host's work since `after` ended
    int64_t own_ns;     // the call's time without its waiting
    int64_t blocked_ns; // the part of the call during which earlier GPU work that it waits for still ran
    uint32_t after;     // the thread's last event, or that of the thread which handed over; or NO_EVENT
    bool waits;         // it does so whenever there is work to wait for
};

struct timing {
    struct call_timing *calls; // one for each event
    int64_t start_delay_ns;    // from a call's return until an idle GPU starts its work
    int64_t queued_gap_ns;     // between two pieces of work that were queued in one stream
    int64_t launch_ns;         // a typical launch's own cost
    int64_t idle_wait_ns;      // a typical wait's
    int64_t start_up_ns;       // until the first context stood
    size_t queue_depth; // the kernels that a stream holds: the usual number, or more if the run showed that
};

void timing_measure(struct timing *timing, const struct recording *recording);
void timing_free(struct timing *timing);

// From the start of an event's first piece of GPU work to the end of its last. All are 0 if there is none.
int64_t work_start_ns(const struct recording *recording, const struct event *event);
int64_t work_end_ns(const struct recording *recording, const struct event *event);
int64_t work_span_ns(const struct recording *recording, const struct event *event);

// `units` times a cost of costs.h, or `fallback_ns` if the recording lacks it.
int64_t calibrated_ns(const struct recording *recording, const char *cost, uint64_t units,
                      int64_t fallback_ns);
