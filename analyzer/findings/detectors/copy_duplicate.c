#include "analyzer/findings/detectors/detectors.h"

static bool detect(struct analysis *analysis, const struct call_path *path, struct finding *finding)
{
    if (path->operation != OP_COPY ||
        !find_needless_copies(analysis, finding, REASON_DUPLICATE, REASON_DUPLICATE))
        return false;
    finding->related.role = "put the bytes there";
    finding->advice = "copy once, and again only when the source or the destination has changed";
    return true;
}

const struct detector copy_duplicate = {"copy.duplicate", "duplicate copy", detect};
