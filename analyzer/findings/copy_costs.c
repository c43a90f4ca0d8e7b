#include "analyzer/findings/copy_costs.h"

#include "analyzer/replay/pinning.h"
#include "costs.h"

int64_t smaller_copy_ns(const struct analysis *analysis, uint32_t index, double share)
{
    int64_t own_ns = analysis_timing(analysis, index).own_ns;
    int64_t least_ns = LESSER(calibrated_ns(analysis->recording, COST_COPY_TRIP, 1, 0), own_ns);
    return least_ns + (int64_t)((double)(own_ns - least_ns) * share);
}

struct change merged_copy(const struct recording *recording, uint32_t index)
{
    const struct event *event = &recording->events.items[index];
    int64_t bytes_ns = GREATER(
        pinned_transfer_ns(recording, copy_direction(recording, event), event_bytes(recording, event)), 0);
    return (struct change){index, CHANGE_OWN | CHANGE_WORK, .own_ns = bytes_ns, .work_ns = bytes_ns};
}
