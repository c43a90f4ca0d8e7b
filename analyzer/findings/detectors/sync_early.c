#include "analyzer/findings/detectors/detectors.h"

// A wait can move down to its first use, but not past a call that gives the GPU work: it would wait for that
// too.
static uint32_t latest_place(const struct analysis *analysis, uint32_t wait, int64_t *host_work_ns)
{
    uint32_t witness = analysis_wait(analysis, wait)->witness;
    uint32_t next = wait;
    *host_work_ns = 0;
    do {
        next = next_on_thread(analysis, next);
        *host_work_ns += next == NO_EVENT ? 0 : analysis_timing(analysis, next).gap_ns;
    } while (next < witness && !event_is_stream_operation(analysis_event(analysis, next)) &&
             !analysis_timing(analysis, next).waits);
    return next <= witness ? next : NO_EVENT;
}

// Moving a wait down to a clock read would change what the program times.
static bool can_move(const struct analysis *analysis, uint32_t wait)
{
    const struct wait_verdict *verdict = analysis_wait(analysis, wait);
    bool is_for_data = verdict->reason == REASON_HOST_READ || verdict->reason == REASON_HOST_WRITE ||
                       verdict->reason == REASON_HOST_FREE || verdict->reason == REASON_STREAM_ORDER;
    return verdict->state == VERDICT_NEEDED && is_for_data && verdict->witness > wait &&
           analysis_event(analysis, verdict->witness)->thread == analysis_event(analysis, wait)->thread;
}

static bool detect(struct analysis *analysis, const struct call_path *path, struct finding *finding)
{
    const int64_t least_host_work_ns = 20000; // less may be the cost of the fault that showed the use
    int64_t total_host_work_ns = 0;
    if (!event_is_explicit_wait(analysis_event(analysis, path->events[0])))
        return false;
    for (size_t i = 0; i < path->count; i++) {
        uint32_t wait = path->events[i];
        int64_t host_work_ns = 0;
        uint32_t target = can_move(analysis, wait) ? latest_place(analysis, wait, &host_work_ns) : NO_EVENT;
        finding->unknown_calls += analysis_wait(analysis, wait)->state == VERDICT_UNKNOWN;
        if (target == NO_EVENT || host_work_ns < least_host_work_ns)
            continue;
        finding_add(finding, (struct change){.event = wait, .flags = CHANGE_DEFER, .target = target});
        total_host_work_ns += host_work_ns;
    }
    if (!finding_is_typical(finding))
        return false;
    const struct change *example = &finding->changes.items[0];
    finding_set_evidence(analysis, finding,
                         "the host worked for about %s before anything needed the wait: %s",
                         DURATION(total_host_work_ns / (int64_t)finding->affected_calls),
                         explain_wait(analysis, example->event));
    finding->related = (struct related_place){"first use", analysis_wait(analysis, example->event)->witness};
    finding->advice = arena_format(&analysis->arena, "move the wait down to just before %s",
                                   place_of(analysis, example->target));
    return true;
}

const struct detector sync_early = {"sync.early", "early wait", detect};
