#include "analyzer/findings/detectors/detectors.h"

#include "support/text.h"

// The first wait after this one that stays.
static uint32_t next_kept_wait(const struct analysis *analysis, uint32_t event)
{
    uint32_t next = next_waiting_call(analysis, event);
    while (next != NO_EVENT && (analysis_wait(analysis, next)->state == VERDICT_NEEDLESS &&
                                !(analysis_event(analysis, next)->flags & EVENT_BLOCKING)))
        next = next - event < FURTHEST_LOOK_AHEAD ? next_waiting_call(analysis, next) : NO_EVENT;
    return next;
}

static const char *advise(struct analysis *analysis, const struct finding *finding)
{
    const char *library = library_call_of(analysis, finding->path->events[0]);
    if (library && matches_any(library, "thrust::*vector*::*"))
        return "a Thrust vector waits whenever it fills or copies: keep it across iterations, and fill it "
               "with "
               "an algorithm under thrust::cuda::par_nosync";
    if (library && starts_with(library, "thrust::") && !matches_any(library, "thrust::*reference::*"))
        return "pass thrust::cuda::par_nosync as the algorithm's first argument";
    if (library)
        return arena_format(&analysis->arena, "use a form of %s that does not wait", library);
    return finding->affected_calls == finding->path->count ? "remove the wait"
                                                           : "wait only where the result is needed";
}

static bool detect(struct analysis *analysis, const struct call_path *path, struct finding *finding)
{
    if (!event_is_explicit_wait(analysis_event(analysis, path->events[0])) ||
        library_role_of(analysis, path->events[0]).role != ROLE_NONE)
        return false;
    for (size_t i = 0; i < path->count; i++) {
        if (analysis_wait(analysis, path->events[i])->state == VERDICT_NEEDLESS)
            finding_add(finding, (struct change){.event = path->events[i], .flags = CHANGE_DROP});
        finding->unknown_calls += analysis_wait(analysis, path->events[i])->state == VERDICT_UNKNOWN;
    }
    if (!finding_is_typical(finding))
        return false;
    uint32_t kept = next_kept_wait(analysis, array_last(&finding->changes)->event);
    if (kept == NO_EVENT) {
        finding_set_evidence(analysis, finding, "nothing depended on the wait");
    } else if (analysis_path_of(analysis, kept) == path) {
        finding_set_evidence(analysis, finding, "nothing depended on the wait; where it is needed, %s",
                             explain_wait(analysis, kept));
        finding->related =
            (struct related_place){"needs one of the waits", analysis_wait(analysis, kept)->witness};
    } else {
        finding_set_evidence(analysis, finding, "nothing depended on the wait before the %s at %s",
                             analysis_event(analysis, kept)->operation == OP_COPY ? "copy" : "wait",
                             place_of(analysis, kept));
        finding->related = (struct related_place){"the next wait that stays", kept};
    }
    finding->partner = next_waiting_call(analysis, finding->changes.items[finding->changes.count / 2].event);
    finding->advice = advise(analysis, finding);
    return true;
}

const struct detector sync_unnecessary = {"sync.unnecessary", "needless wait", detect};
