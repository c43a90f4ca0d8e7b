#include "analyzer/findings/narrow_rows.h"

#include <inttypes.h>

#include "analyzer/replay/pinning.h"

enum {
    WIDEST_NARROW_ROW_BYTES = 512,
    LEAST_SLOWDOWN = 2,
};

// The end whose rows have gaps between them. If both have, the device's.
static const struct touch *strided_side(const struct recording *recording, const struct event *event)
{
    const struct touch *host = copy_host_side(recording, event);
    if (!host)
        return NULL;
    const struct touch *device = event_touch(recording, event, host == event_touch(recording, event, 0));
    return device->row_bytes > 0 ? device : host;
}

struct narrow_rows narrow_rows_find(const struct analysis *analysis, const struct call_path *path,
                                    change_list *changes)
{
    const struct recording *recording = analysis->recording;
    struct narrow_rows rows = {0};
    for (size_t i = 0; path->operation == OP_COPY && i < path->count; i++) {
        const struct event *event = analysis_event(analysis, path->events[i]);
        const struct touch *side = strided_side(recording, event);
        if (!side || side->row_bytes == 0 || side->row_bytes > WIDEST_NARROW_ROW_BYTES)
            continue;
        int64_t took_ns = work_span_ns(recording, event);
        int64_t could_ns =
            pinned_transfer_ns(recording, copy_direction(recording, event), event_bytes(recording, event));
        if (could_ns < 0 || took_ns < LEAST_SLOWDOWN * could_ns)
            continue;
        struct call_timing call = analysis_timing(analysis, path->events[i]);
        int64_t own_ns = call.waits ? GREATER(call.own_ns - took_ns, 0) + could_ns : call.own_ns;
        if (changes)
            array_push(changes, (struct change){path->events[i], CHANGE_OWN | CHANGE_WORK, .own_ns = own_ns,
                                                .work_ns = could_ns});
        if (rows.copies == 0)
            rows = (struct narrow_rows){.event = path->events[i], .row_bytes = side->row_bytes};
        rows.copies++;
        rows.bytes += event_bytes(recording, event);
        rows.recorded_ns += took_ns;
        rows.contiguous_ns += could_ns;
    }
    return rows;
}

const char *narrow_rows_evidence(struct analysis *analysis, const struct narrow_rows *rows)
{
    return arena_format(&analysis->arena,
                        "rows of %u bytes moved at %.2f GB/s, where a contiguous copy reaches %.1f GB/s",
                        rows->row_bytes, (double)rows->bytes / (double)GREATER(rows->recorded_ns, 1),
                        (double)rows->bytes / (double)GREATER(rows->contiguous_ns, 1));
}

const char *narrow_rows_advice(struct analysis *analysis, const struct narrow_rows *rows)
{
    const struct recording *recording = analysis->recording;
    const struct event *event = analysis_event(analysis, rows->event);
    const struct touch *side = strided_side(recording, event);
    uint64_t row_count = event_bytes(recording, event) / rows->row_bytes;
    uint64_t pitch = row_count > 1 && side->bytes > rows->row_bytes
                         ? (side->bytes - rows->row_bytes) / (row_count - 1)
                         : side->bytes;
    return arena_format(&analysis->arena,
                        "these values lie %" PRIu64 " bytes apart on the %s: keep them side by side, in an "
                        "array of their own, and copy that in one piece",
                        pitch, touch_is_on_host(recording, side) ? "host" : "device");
}
