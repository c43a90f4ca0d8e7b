#include "analyzer/findings/detectors/detectors.h"

static const struct lifetime *destination_lifetime(const struct analysis *analysis, uint32_t copy)
{
    const struct touch *destination = event_touch(analysis->recording, analysis_event(analysis, copy), 0);
    return &analysis->lifetimes[destination->allocation];
}

static bool detect(struct analysis *analysis, const struct call_path *path, struct finding *finding)
{
    if (path->operation != OP_COPY || !find_repeated_copies(analysis, finding, DIRECTION_UPLOAD))
        return false;
    uint32_t example = finding->changes.items[0].event;
    uint32_t first = analysis_first_copy(analysis, example);
    finding->related =
        (struct related_place){"frees the bytes", destination_lifetime(analysis, first)->freed};
    finding_set_evidence(analysis, finding,
                         "the same %s went up again from the same host buffer, after their last destination "
                         "had been freed at %s",
                         SIZE(event_bytes(analysis->recording, analysis_event(analysis, example))),
                         place_of(analysis, finding->related.event));
    finding->advice =
        "keep the device buffer, and upload only when the source has changed; if a kernel writes "
        "to the buffer, restore it from a second copy on the device";
    advise_on_dropped_waits(analysis, finding);
    finding->partner = destination_lifetime(analysis, example)->allocated;
    finding->joins_partner = true;
    return true;
}

const struct detector copy_reupload = {"copy.reupload", "same upload into each new buffer", detect};
