#include "analyzer/findings/detectors/detectors.h"

static bool detect(struct analysis *analysis, const struct call_path *path, struct finding *finding)
{
    if (path->operation != OP_COPY ||
        !find_needless_copies(analysis, finding, REASON_OVERWRITTEN, REASON_NEVER_READ))
        return false;
    struct path_verdicts verdicts = count_verdicts(analysis, path);
    struct tally needed = commonest_reason(&verdicts, VERDICT_NEEDED);
    finding->related.role = "discards the bytes";
    finding->advice = "remove the copy";
    if (needed.count > 0) {
        finding->evidence = arena_format(&analysis->arena, "%s; in %zu, %s", finding->evidence, needed.count,
                                         explain_verdict(analysis, needed.example));
        finding->related = (struct related_place){"reads some of the copies",
                                                  analysis_copy(analysis, needed.example)->witness};
        finding->advice = "copy only when the result is going to be read";
    }
    advise_on_dropped_waits(analysis, finding);
    return true;
}

const struct detector copy_unread = {"copy.unread", "copy that nothing reads", detect};
