#include "analyzer/findings/detectors/detectors.h"

#include "analyzer/findings/detectors/pinning_advice.h"

// A smaller blocking copy is as fast from pageable memory.
enum {
    LEAST_BLOCKING_BYTES = 64 << 10
};

static bool would_gain(const struct analysis *analysis, uint32_t index)
{
    const struct event *event = analysis_event(analysis, index);
    if (!event_took_effect(event) || !copy_is_pageable(analysis->recording, event))
        return false;
    if (event->flags & EVENT_BLOCKING)
        return event_bytes(analysis->recording, event) >= LEAST_BLOCKING_BYTES;
    return analysis_timing(analysis, index).waits ||
           event_bytes(analysis->recording, event) >= LEAST_BLOCKING_BYTES;
}

// Where something relied on a copy's blocking, a wait takes the place of that.
static void keep_needed_waits(const struct analysis *analysis, change_list *changes)
{
    array_each (change, changes) {
        if (change->flags & CHANGE_NO_WAIT &&
            analysis_wait(analysis, change->event)->state == VERDICT_NEEDED) {
            change->flags &= ~(uint32_t)CHANGE_NO_WAIT;
            change->own_ns += change->work_ns + analysis->timing.idle_wait_ns;
        }
    }
}

static bool detect(struct analysis *analysis, const struct call_path *path, struct finding *finding)
{
    const struct recording *recording = analysis->recording;
    id_array copies = {0};
    uint64_t moved_bytes = 0;
    int64_t own_ns = 0;
    if (path->operation != OP_COPY || path->count < 2 || has_needless_copies(analysis, path))
        return false;
    for (size_t i = 0; i < path->count; i++) {
        const struct event *event = analysis_event(analysis, path->events[i]);
        if (!would_gain(analysis, path->events[i]))
            continue;
        array_push(&copies, path->events[i]);
        moved_bytes += event_bytes(recording, event);
        own_ns += analysis_timing(analysis, path->events[i]).own_ns;
    }
    pin_copies(recording, &analysis->timing, &copies, &finding->changes);
    finding->affected_calls = copies.count;
    array_free(&copies);
    if (!finding_is_typical(finding) || !copy_can_be_pinned(analysis, finding->changes.items[0].event))
        return false;
    bool is_async = finding->changes.items[0].flags & CHANGE_NO_WAIT;
    keep_needed_waits(analysis, &finding->changes);
    finding_set_evidence(
        analysis, finding, "the host's buffer was pageable, so the driver took %s to stage %s%s",
        DURATION(own_ns), SIZE(moved_bytes), is_async ? ", and the asynchronous copy blocked" : "");
    finding->advice = advise_pinning(analysis, &finding->changes);
    finding->is_rough = recording->costs.count == 0;
    return analysis_try_changes(analysis, &finding->changes) >= analysis->least_saving_ns;
}

const struct detector copy_pageable = {"copy.pageable", "copy through pageable memory", detect};
