#include "analyzer/detectors/detectors.h"

enum {
    WIDEST_NARROW_ROW_BYTES = 512,
    LEAST_SLOWDOWN = 2,
};

static uint32_t row_bytes_of(const struct recording *recording, const struct event *event)
{
    return copy_host_side(recording, event) ? GREATER(event_touch(recording, event, 0)->row_bytes,
                                                      event_touch(recording, event, 1)->row_bytes)
                                            : 0;
}

static bool detect(struct analysis *analysis, const struct call_path *path, struct finding *finding)
{
    const struct recording *recording = analysis->recording;
    int64_t recorded_ns = 0;
    int64_t contiguous_ns = 0;
    uint64_t total_bytes = 0;
    if (path->operation != OP_COPY || has_needless_copies(analysis, path))
        return false;
    for (size_t i = 0; i < path->count; i++) {
        const struct event *event = analysis_event(analysis, path->events[i]);
        uint32_t row_bytes = row_bytes_of(recording, event);
        int64_t took_ns = work_span_ns(recording, event);
        int64_t could_ns =
            pinned_transfer_ns(recording, copy_direction(recording, event), event_bytes(recording, event));
        if (row_bytes == 0 || row_bytes > WIDEST_NARROW_ROW_BYTES || could_ns < 0 ||
            took_ns < LEAST_SLOWDOWN * could_ns)
            continue;
        const struct call_timing *call = &analysis->timing.calls[path->events[i]];
        int64_t own_ns = call->waits ? GREATER(call->own_ns - took_ns, 0) + could_ns : call->own_ns;
        finding_add(finding, (struct change){path->events[i], CHANGE_OWN | CHANGE_WORK, .own_ns = own_ns,
                                             .work_ns = could_ns});
        recorded_ns += took_ns;
        contiguous_ns += could_ns;
        total_bytes += event_bytes(recording, event);
    }
    if (!finding_is_typical(finding))
        return false;
    finding_set_evidence(analysis, finding,
                         "rows of %u bytes moved at %.1f GB/s, where a contiguous copy reaches %.1f GB/s",
                         row_bytes_of(recording, analysis_event(analysis, finding->changes.items[0].event)),
                         (double)total_bytes / (double)GREATER(recorded_ns, 1),
                         (double)total_bytes / (double)GREATER(contiguous_ns, 1));
    finding->advice = "have the kernel keep these values side by side, in an array of their own, and copy "
                      "that in one piece";
    return true;
}

const struct detector copy_strided = {"copy.strided", "copy in narrow rows", detect};
