#include "analyzer/findings/detectors/detectors.h"

#include "analyzer/findings/detectors/pinning_advice.h"

// A free whose allocation comes round again is part of alloc.repeated.
static bool frees_for_good(const struct analysis *analysis, const struct event *event, uint32_t index)
{
    uint32_t allocated = analysis->lifetimes[event->object].allocated;
    const struct call_path *origin = allocated == NO_EVENT ? NULL : analysis_path_of(analysis, allocated);
    uint32_t next = origin ? call_path_event_after(origin, index) : NO_EVENT;
    return next == NO_EVENT ||
           event_process(analysis->recording, next) != event_process(analysis->recording, index);
}

static struct change without_wait(const struct analysis *analysis, uint32_t index)
{
    const struct recording *recording = analysis->recording;
    const struct event *event = analysis_event(analysis, index);
    struct change change = {.event = index, .flags = CHANGE_NO_WAIT};
    if (event->operation == OP_COPY) {
        change.flags |= CHANGE_OWN;
        change.own_ns = calibrated_ns(recording, COST_COPY_CALL, 1, analysis->timing.launch_ns);
    }
    return change;
}

static bool detect(struct analysis *analysis, const struct call_path *path, struct finding *finding)
{
    int64_t blocked_ns = 0;
    if ((path->operation != OP_FREE && path->operation != OP_COPY) || has_needless_copies(analysis, path) ||
        library_role_of(analysis, path->events[0]).role != ROLE_NONE)
        return false;
    for (size_t i = 0; i < path->count; i++) {
        uint32_t index = path->events[i];
        const struct event *event = analysis_event(analysis, index);
        bool is_side_effect = path->operation == OP_FREE ? frees_for_good(analysis, event, index)
                                                         : !(event->flags & EVENT_BLOCKING) &&
                                                               copy_host_side(analysis->recording, event);
        finding->unknown_calls += analysis_wait(analysis, index)->state == VERDICT_UNKNOWN;
        if (!is_side_effect || analysis_wait(analysis, index)->state != VERDICT_NEEDLESS ||
            analysis_timing(analysis, index).blocked_ns == 0)
            continue;
        finding_add(finding, without_wait(analysis, index));
        blocked_ns += analysis_timing(analysis, index).blocked_ns;
    }
    if (!finding_is_typical(finding) ||
        (path->operation == OP_COPY && !copy_can_be_pinned(analysis, finding->changes.items[0].event)))
        return false;
    finding_set_evidence(analysis, finding,
                         "%s waited for earlier GPU work, %s in all, and nothing depended on that",
                         analysis->recording->names.items[path->name], DURATION(blocked_ns));
    finding->partner = next_waiting_call(analysis, finding->changes.items[0].event);
    finding->advice =
        path->operation == OP_COPY
            ? advise_pinning(analysis, &finding->changes)
            : "free the memory later, when the GPU is idle, or use cudaMallocAsync and cudaFreeAsync";
    return true;
}

const struct detector sync_hidden = {"sync.hidden", "hidden wait", detect};
