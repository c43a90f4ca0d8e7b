#include "analyzer/findings/detectors/detectors.h"

static bool detect(struct analysis *analysis, const struct call_path *path, struct finding *finding)
{
    if (path->operation != OP_MEMSET ||
        !find_needless_copies(analysis, finding, REASON_OVERWRITTEN, REASON_NEVER_READ))
        return false;
    finding->related.role = "discards the bytes";
    finding->advice = "remove the memset";
    return true;
}

const struct detector memset_unread = {"memset.unread", "memset that nothing reads", detect};
