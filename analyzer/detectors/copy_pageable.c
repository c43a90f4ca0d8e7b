#include "analyzer/detectors/detectors.h"

#include "support/range_map.h"

// A smaller blocking copy is as fast from pageable memory.
enum {
    LEAST_BLOCKING_BYTES = 64 << 10
};

static struct change pinned_copy(const struct analysis *analysis, uint32_t index)
{
    const struct recording *recording = analysis->recording;
    const struct event *event = analysis_event(analysis, index);
    int64_t transfer_ns =
        pinned_transfer_ns(recording, copy_direction(recording, event), event_bytes(recording, event));
    if (transfer_ns < 0)
        transfer_ns = work_end_ns(recording, event) - work_start_ns(recording, event);
    struct change change = {.event = index, .flags = CHANGE_OWN | CHANGE_WORK, .work_ns = transfer_ns};
    if (event->flags & EVENT_BLOCKING) {
        change.own_ns = LESSER(transfer_ns + calibrated_ns(recording, COST_COPY_TRIP, 1, 0),
                               analysis->timing.calls[index].own_ns);
    } else {
        change.flags |= CHANGE_NO_WAIT;
        change.own_ns = calibrated_ns(recording, COST_COPY_CALL, 1, analysis->timing.launch_ns);
    }
    return change;
}

// Returns how many of the buffer's bytes no earlier copy had used.
static uint64_t add_buffer(struct range_map *buffers, const struct touch *side)
{
    range_array known = {0};
    uint64_t bytes = side->bytes;
    range_map_find(buffers, side->offset, side->offset + side->bytes, &known);
    array_each (part, &known)
        bytes -= part->end - part->start;
    array_free(&known);
    range_map_set(buffers, (struct range){side->offset, side->offset + side->bytes, 1});
    return bytes;
}

static bool would_gain(const struct analysis *analysis, uint32_t index)
{
    const struct event *event = analysis_event(analysis, index);
    if (!event_took_effect(event) || !copy_is_pageable(analysis->recording, event))
        return false;
    if (event->flags & EVENT_BLOCKING)
        return event_bytes(analysis->recording, event) >= LEAST_BLOCKING_BYTES;
    return analysis->timing.calls[index].waits ||
           event_bytes(analysis->recording, event) >= LEAST_BLOCKING_BYTES;
}

// Pinning costs more than many copies save, so it is charged to the first.
static bool detect(struct analysis *analysis, const struct call_path *path, struct finding *finding)
{
    const struct recording *recording = analysis->recording;
    struct range_map buffers = {0};
    uint64_t buffer_bytes = 0;
    uint64_t moved_bytes = 0;
    int64_t own_ns = 0;
    if (path->operation != OP_COPY || path->count < 2 || has_needless_copies(analysis, path))
        return false;
    for (size_t i = 0; i < path->count; i++) {
        const struct event *event = analysis_event(analysis, path->events[i]);
        if (!would_gain(analysis, path->events[i]))
            continue;
        finding_add(finding, pinned_copy(analysis, path->events[i]));
        buffer_bytes += add_buffer(&buffers, copy_host_side(recording, event));
        moved_bytes += event_bytes(recording, event);
        own_ns += analysis->timing.calls[path->events[i]].own_ns;
    }
    range_map_free(&buffers);
    if (!finding_is_typical(finding))
        return false;
    finding->changes.items[0].own_ns += GREATER(calibrated_ns(recording, COST_PIN_CALLS, 1, 0),
                                                calibrated_ns(recording, COST_PIN_BYTE, buffer_bytes, 0));
    bool is_async = finding->changes.items[0].flags & CHANGE_NO_WAIT;
    finding_set_evidence(
        analysis, finding, "the host's buffer was pageable, so the driver took %s to stage %s%s",
        DURATION(own_ns), SIZE(moved_bytes), is_async ? ", and the asynchronous copy blocked" : "");
    finding->advice = arena_format(&analysis->arena, "allocate the host's buffer (%s) with cudaMallocHost",
                                   SIZE(buffer_bytes));
    finding->is_rough = recording->costs.count == 0;
    return analysis_saving_ns(analysis, &finding->changes) >= analysis->least_saving_ns;
}

const struct detector copy_pageable = {"copy.pageable", "copy through pageable memory", detect};
