#include "analyzer/findings/detectors/detectors.h"

#include "analyzer/findings/narrow_rows.h"

static bool detect(struct analysis *analysis, const struct call_path *path, struct finding *finding)
{
    if (path->operation != OP_COPY || has_needless_copies(analysis, path))
        return false;
    struct narrow_rows rows = narrow_rows_find(analysis, path, &finding->changes);
    finding->affected_calls = rows.copies;
    if (!finding_is_typical(finding))
        return false;
    finding_set_evidence(analysis, finding, "%s", narrow_rows_evidence(analysis, &rows));
    finding->advice = narrow_rows_advice(analysis, &rows);
    return true;
}

const struct detector copy_strided = {"copy.strided", "copy in narrow rows", detect};
