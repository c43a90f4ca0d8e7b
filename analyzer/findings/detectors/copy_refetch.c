#include "analyzer/findings/detectors/detectors.h"

static bool detect(struct analysis *analysis, const struct call_path *path, struct finding *finding)
{
    if (path->operation != OP_COPY || !find_repeated_copies(analysis, finding, DIRECTION_DOWNLOAD))
        return false;
    uint32_t example = finding->changes.items[0].event;
    finding->related = (struct related_place){"downloaded the bytes", analysis_first_copy(analysis, example)};
    finding_set_evidence(analysis, finding,
                         "the same %s had come down at %s, and nothing that can write them had run since",
                         SIZE(event_bytes(analysis->recording, analysis_event(analysis, example))),
                         place_apart_from(analysis, finding->related.event, example));
    finding->advice = "keep what the earlier download brought, and use that";
    advise_on_dropped_waits(analysis, finding);
    return true;
}

const struct detector copy_refetch = {"copy.refetch", "second download of the same bytes", detect};
