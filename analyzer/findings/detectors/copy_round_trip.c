#include "analyzer/findings/detectors/detectors.h"

static bool detect(struct analysis *analysis, const struct call_path *path, struct finding *finding)
{
    if (path->operation != OP_COPY ||
        !find_needless_copies(analysis, finding, REASON_ROUND_TRIP, REASON_ROUND_TRIP))
        return false;
    finding->related.role = "the other half of the round trip";
    finding->partner = finding->related.event;
    finding->joins_partner = true;
    finding->advice = "keep the data on the device: upload it once, and download it when the host needs it";
    return true;
}

const struct detector copy_round_trip = {"copy.round_trip", "round trip", detect};
