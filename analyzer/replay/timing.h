// Splits the recorded time into the parts that replay puts together again: the host's work between calls,
// each call's own cost, its waiting, and the GPU's work. What recording added is in none of them, and
// they are at the pace of the host's quiet stretches.
#pragma once

#include "analyzer/replay/job_order.h"
#include "analyzer/replay/launch_queues.h"
#include "analyzer/replay/pace.h"
#include "analyzer/replay/process_order.h"
#include "analyzer/replay/tracing.h"
#include "support/map.h"

struct call_timing {
    int64_t gap_ns;     // the host's work since `after` ended
    int64_t own_ns;     // the call's time without its waiting
    int64_t blocked_ns; // the part of the call in which it waited for earlier GPU work, or for other ranks
    uint32_t after;     // the thread's last event, or that of the thread which handed over; or NO_EVENT
    bool waits;         // it does so whenever there is work to wait for
};

enum {
    UNUSUAL_CALL = (1 << 27) - 1,
    LONGEST_FREE_START_NS = 50000, // work that starts later has waited for room on the GPU, or for its turn
};

// What does not fit a measured_call.
struct unusual_call {
    int64_t blocked_ns;
    int64_t gap_change_ns; // for the order of the processes
    int64_t set_up_ns;     // CUPTI's, inside the call
    bool is_onlookers;     // so it takes none of the run's time
};

// What it takes, beside the event, to work out its timing.
struct measured_call {
    uint32_t after;
    unsigned blocked_ns : 27; // or UNUSUAL_CALL
    unsigned waits : 1;
    unsigned continues_polling : 1;
    unsigned was_held_up : 1;        // by a full queue, or by another thread's use of its stream
    unsigned goes_at_link_speed : 1; // and not at the host's
    unsigned follows_hashing : 1;    // it waited for the collector's look at its destination
};

struct timing {
    const struct recording *recording;
    struct measured_call *measured; // one for each event
    ARRAY(struct unusual_call) unusual_calls;
    struct map unusual_positions; // by event
    struct meetings meetings;
    struct placed_process *processes;
    struct job_order job;
    struct tracing_costs tracing;
    struct pace pace;
    int64_t start_delay_ns; // from a call's return until an idle GPU starts its work
    int64_t queued_gap_ns;  // between two pieces of work that were queued in one stream
    int64_t launch_ns;      // a typical launch's own cost
    int64_t idle_wait_ns;   // a typical wait's
    int64_t start_up_ns;    // until the first context stood, an onlooker's aside
    size_t queue_depth; // the kernels that a stream holds: the usual number, or more if the run showed that
    struct queue_numbers queue_numbers;
};

void timing_measure(struct timing *timing, const struct recording *recording);
void timing_free(struct timing *timing);

// Whether MPI ties some of the recording's processes together.
static inline bool timing_has_job(const struct timing *timing)
{
    return timing->job.stretches.count > 0;
}

// The calibration is another run's, so no call loses more than half of its time to tracing. A call that
// may have been held up is taken to cost no more than a typical launch.
__attribute__((always_inline)) static inline struct call_timing timing_of_call(const struct timing *timing,
                                                                               uint32_t index)
{
    const struct event *events = timing->recording->events.items;
    const struct event *event = &events[index];
    struct measured_call measured = timing->measured[index];
    struct unusual_call unusual = {.blocked_ns = measured.blocked_ns};
    if (measured.blocked_ns == UNUSUAL_CALL)
        unusual = timing->unusual_calls.items[map_get(&timing->unusual_positions, index)];
    struct call_timing call = {
        .blocked_ns = unusual.blocked_ns, .after = measured.after, .waits = measured.waits};
    if (unusual.is_onlookers)
        return call;
    int64_t since_ns = call.after == NO_EVENT ? 0 : (int64_t)event_end_ns(&events[call.after]);
    struct stretch_pace pace = pace_at(&timing->pace, index);
    if (!measured.continues_polling) {
        int64_t gap_ns = (int64_t)event->start_ns - since_ns - event->overhead_ns + unusual.gap_change_ns;
        gap_ns = paced_ns(GREATER(gap_ns, 0), pace.host_work);
        call.gap_ns = GREATER(gap_ns - timing->tracing.before_call_ns[event->operation], 0);
    }
    if (!measured.continues_polling || !(event->flags & EVENT_NOT_READY))
        call.own_ns = (int64_t)event->duration_ns - call.blocked_ns - unusual.set_up_ns;
    if (!measured.goes_at_link_speed)
        call.own_ns = paced_ns(call.own_ns, pace.calls);
    const int64_t *tracing_ns =
        event_work_is_estimated(event) ? timing->tracing.in_untimed_call_ns : timing->tracing.in_call_ns;
    call.own_ns -= LESSER(tracing_ns[event->operation], call.own_ns / 2);
    if (measured.follows_hashing)
        call.own_ns -= LESSER(timing->tracing.hashing_ns, call.own_ns / 2);
    if (measured.was_held_up)
        call.own_ns = LESSER(call.own_ns, timing->launch_ns);
    return call;
}

// From the start of an event's first piece of GPU work to the end of its last. All are 0 if there is none.
static inline int64_t work_start_ns(const struct recording *recording, const struct event *event)
{
    return event->work_count > 0 ? (int64_t)recording->works.items[event->first_work].start_ns : 0;
}

static inline int64_t work_end_ns(const struct recording *recording, const struct event *event)
{
    uint64_t end_ns = 0;
    for (size_t i = 0; i < event->work_count; i++) {
        const struct work *work = &recording->works.items[event->first_work + i];
        end_ns = GREATER(end_ns, work->start_ns + work->duration_ns);
    }
    return (int64_t)end_ns;
}

static inline int64_t work_span_ns(const struct recording *recording, const struct event *event)
{
    return work_end_ns(recording, event) - work_start_ns(recording, event);
}
