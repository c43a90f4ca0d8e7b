#include "analyzer/findings/detectors/detectors.h"

// A benchmark that feeds one input again and again gets the same result each time.
static bool may_be_recomputed(const struct analysis *analysis, uint32_t copy)
{
    return copy_direction(analysis->recording, analysis_event(analysis, copy)) == DIRECTION_DOWNLOAD &&
           analysis_first_copy(analysis, copy) == NO_EVENT;
}

static bool detect(struct analysis *analysis, const struct call_path *path, struct finding *finding)
{
    if (path->operation != OP_COPY ||
        !find_needless_copies(analysis, finding, REASON_DUPLICATE, REASON_DUPLICATE))
        return false;
    finding->related.role = "put the bytes there";
    finding->advice = "copy once, and again only when the source or the destination has changed";
    if (may_be_recomputed(analysis, array_last(&finding->changes)->event))
        finding->advice =
            "copy again only when the source has changed. GPU work that can write it ran in between: "
            "if other input would give other bytes, the copy has to stay, and pinned memory makes it faster";
    advise_on_dropped_waits(analysis, finding);
    return true;
}

const struct detector copy_duplicate = {"copy.duplicate", "duplicate copy", detect};
