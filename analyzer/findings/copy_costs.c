#include "analyzer/findings/copy_costs.h"

#include "analyzer/replay/pinning.h"
#include "costs.h"

enum {
    FASTEST_CLEARING = 10 // times as fast as that pass, as within a core's own cache
};

int64_t smaller_copy_ns(const struct analysis *analysis, uint32_t index, double share)
{
    int64_t own_ns = analysis_timing(analysis, index).own_ns;
    int64_t least_ns = LESSER(calibrated_ns(analysis->recording, COST_COPY_TRIP, 1, 0), own_ns);
    return least_ns + (int64_t)((double)(own_ns - least_ns) * share);
}

struct change uncleared_destination(const struct analysis *analysis, uint32_t index)
{
    const unsigned longest_row = 16;
    const struct recording *recording = analysis->recording;
    uint64_t bytes = event_bytes(recording, analysis_event(analysis, index));
    int64_t pass_ns = calibrated_ns(recording, COST_COMPARE_BYTE, bytes, 0);
    for (unsigned back = 0; back < longest_row; back++) {
        struct call_timing call = analysis_timing(analysis, index);
        bool had_time = call.gap_ns > pass_ns / FASTEST_CLEARING;
        if (had_time || call.after == NO_EVENT || analysis_event(analysis, call.after)->operation != OP_COPY)
            break;
        index = call.after;
    }
    return (struct change){index, .extra_ns = -pass_ns};
}

struct change merged_copy(const struct recording *recording, uint32_t index)
{
    const struct event *event = &recording->events.items[index];
    int64_t bytes_ns = GREATER(
        pinned_transfer_ns(recording, copy_direction(recording, event), event_bytes(recording, event)), 0);
    return (struct change){index, CHANGE_OWN | CHANGE_WORK, .own_ns = bytes_ns, .work_ns = bytes_ns};
}
