#include "analyzer/questions/obstacles.h"

#include "analyzer/model/calls.h"

enum {
    SLACK_NS = 2000,                // between times that the GPU's clock and the host's give for one moment
    LONGEST_START_DELAY_NS = 30000, // from a call's return, for work that has nothing else to wait for
    MOST_EVENTS_LOOKED_AT = 256,
};

static const struct {
    const char *name;
    const char *cause;
    const char *advice;
} wordings[] = {
    [OBSTACLE_SAME_STREAM] = {"same_stream", "the copies and the kernels are in the same stream",
                              "give independent items streams of their own"},
    [OBSTACLE_LEGACY_STREAM] = {"legacy_stream",
                                "this call uses the legacy default stream, which takes turns with all others",
                                "give it a stream, or create the others with cudaStreamNonBlocking"},
    [OBSTACLE_PAGEABLE] = {"pageable", "this copy uses pageable memory, so it holds up the host or is staged",
                           "allocate the host's buffer with cudaMallocHost, and copy with cudaMemcpyAsync"},
    [OBSTACLE_BUSY_ENGINE] = {"busy_engine",
                              "this copy kept the copy engine busy, and shorter ones queued behind it",
                              "issue the short copies first, or cut this one into pieces"},
    [OBSTACLE_HOST_WAITS] =
        {"host_waits", "the host waits here, before it has issued the next item's work",
         "issue the next item's work first, with asynchronous calls, and wait afterwards"},
    [OBSTACLE_HOST_LATE] = {"host_late",
                            "the host issued this call too late, as it was busy with work of its own",
                            "prepare the next item earlier, or on another thread"},
};

const char *obstacle_name(enum obstacle_kind kind)
{
    return wordings[kind].name;
}

const char *obstacle_cause(enum obstacle_kind kind)
{
    return wordings[kind].cause;
}

const char *obstacle_advice(enum obstacle_kind kind)
{
    return wordings[kind].advice;
}

static struct obstacle obstacle_at(enum obstacle_kind kind, uint32_t event)
{
    return (struct obstacle){kind, event, INT64_MAX};
}

static bool is_legacy(const struct recording *recording, const struct event *event)
{
    return recording->streams.items[event->stream].kind == STREAM_LEGACY;
}

// The later call came after the earlier work had ended. Since that began, its thread either sat in calls for
// most of the time, or worked.
static struct obstacle obstacle_on_host(const struct analysis *analysis, const struct work *earlier,
                                        uint32_t later)
{
    struct obstacle longest = obstacle_at(OBSTACLE_HOST_LATE, later);
    uint64_t longest_ns = 0;
    int64_t blocked_less_working_ns = -analysis_timing(analysis, later).gap_ns;
    for (uint32_t index = later; index-- > later - LESSER(later, MOST_EVENTS_LOOKED_AT);) {
        const struct event *event = analysis_event(analysis, index);
        struct call_timing call = analysis_timing(analysis, index);
        if (event->thread != analysis_event(analysis, later)->thread)
            continue;
        if (event_end_ns(event) <= earlier->start_ns)
            break;
        bool is_pageable = copy_is_pageable(analysis->recording, event) && !(event->flags & EVENT_BLOCKING);
        uint64_t blocked_ns = is_pageable || call.waits ? event->duration_ns : 0;
        blocked_less_working_ns +=
            (int64_t)blocked_ns - (event->start_ns > earlier->start_ns ? call.gap_ns : 0);
        if (blocked_ns > longest_ns)
            longest = obstacle_at(is_pageable ? OBSTACLE_PAGEABLE : OBSTACLE_HOST_WAITS, index);
        longest_ns = GREATER(longest_ns, blocked_ns);
    }
    return blocked_less_working_ns > 0 ? longest : obstacle_at(OBSTACLE_HOST_LATE, later);
}

// Issued in time, and its stream was ready. Copies of equal length gain nothing from trading places.
static struct obstacle obstacle_on_gpu(const struct obstacle_course *course, size_t earlier, size_t later)
{
    const struct work *work = course->works.items[later];
    if (work->kind == WORK_KERNEL)
        return obstacle_at(OBSTACLE_NONE, NO_EVENT);
    if (copy_is_pageable(course->analysis->recording, analysis_event(course->analysis, work->event)))
        return obstacle_at(OBSTACLE_PAGEABLE, work->event);
    const struct work *longest = work;
    for (size_t i = earlier; i < later; i++) {
        const struct work *other = course->works.items[i];
        if (other->kind != WORK_KERNEL && other->duration_ns > longest->duration_ns &&
            work_finish_ns(other) > work_ready_ns(course->readiness, work) &&
            work_finish_ns(other) <= (int64_t)work->start_ns + SLACK_NS)
            longest = other;
    }
    if (longest->duration_ns < 2 * work->duration_ns)
        return obstacle_at(OBSTACLE_NONE, NO_EVENT);
    return (struct obstacle){OBSTACLE_BUSY_ENGINE, longest->event,
                             (int64_t)(longest->duration_ns - work->duration_ns)};
}

// The call that the legacy stream was given last, up to this one.
static uint32_t last_legacy_call(const struct analysis *analysis, uint32_t later)
{
    for (uint32_t index = later + 1; index-- > later - LESSER(later, MOST_EVENTS_LOOKED_AT);) {
        const struct event *event = analysis_event(analysis, index);
        if (event_is_stream_operation(event) && is_legacy(analysis->recording, event))
            return index;
    }
    return later;
}

// The position of the work that let its stream go on. `earlier` if that began no later than it.
static size_t predecessor(const struct obstacle_course *course, size_t earlier, size_t later)
{
    int64_t ready_ns = work_ready_ns(course->readiness, course->works.items[later]);
    while (--later > earlier && work_finish_ns(course->works.items[later]) != ready_ns)
        continue;
    return later;
}

// When the call would have come without the collector's work since its thread last waited, or issued `since`.
static int64_t undisturbed_start_ns(const struct analysis *analysis, uint32_t since, uint32_t call)
{
    const struct event *event = analysis_event(analysis, call);
    int64_t start_ns = (int64_t)event->start_ns;
    for (uint32_t index = call; index > since && call - index < MOST_EVENTS_LOOKED_AT; index--) {
        if (analysis_event(analysis, index)->thread != event->thread)
            continue;
        if (index != call && analysis_timing(analysis, index).waits)
            break;
        start_ns -= analysis_event(analysis, index)->overhead_ns;
    }
    return start_ns;
}

struct obstacle obstacle_between(const struct obstacle_course *course, size_t earlier, size_t later)
{
    const struct analysis *analysis = course->analysis;
    const struct work *first = course->works.items[earlier];
    const struct work *second = course->works.items[later];
    const struct event *event = analysis_event(analysis, second->event);
    int64_t missed_ns = work_finish_ns(first) - LESSER(SLACK_NS, (int64_t)first->duration_ns / 2);
    if ((int64_t)second->start_ns < missed_ns)
        return obstacle_at(OBSTACLE_NONE, NO_EVENT);
    bool waited_for_its_call = second->start_ns <= event_end_ns(event) + LONGEST_START_DELAY_NS;
    if (waited_for_its_call && undisturbed_start_ns(analysis, first->event, second->event) >= missed_ns)
        return obstacle_on_host(analysis, first, second->event);
    if (work_ready_ns(course->readiness, second) < missed_ns)
        return obstacle_on_gpu(course, earlier, later);
    if (work_took_turns(course->readiness, second))
        return obstacle_at(OBSTACLE_LEGACY_STREAM, last_legacy_call(analysis, second->event));
    if (event->stream == analysis_event(analysis, first->event)->stream)
        return obstacle_at(is_legacy(analysis->recording, event) ? OBSTACLE_LEGACY_STREAM
                                                                 : OBSTACLE_SAME_STREAM,
                           second->kind == WORK_KERNEL ? first->event : second->event);
    size_t held_by = predecessor(course, earlier, later);
    return held_by == earlier ? obstacle_at(OBSTACLE_NONE, NO_EVENT)
                              : obstacle_between(course, earlier, held_by);
}
