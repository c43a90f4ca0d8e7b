// Memory that is still in use at the end is given back with the process, and costs nothing. A leak is memory
// that piles up: never freed, and never used again once the same line has allocated the next buffer.
#include "analyzer/findings/detectors/detectors.h"

enum {
    LEAST_LEAKS = 3
};

static bool detect(struct analysis *analysis, const struct call_path *path, struct finding *finding)
{
    const struct recording *recording = analysis->recording;
    uint64_t total_bytes = 0;
    if (path->operation != OP_ALLOCATE || !is_called_from_users_module(recording, path))
        return false;
    for (size_t i = 0; i + 1 < path->count; i++) {
        const struct event *event = analysis_event(analysis, path->events[i]);
        const struct lifetime *lifetime = &analysis->lifetimes[event->object];
        bool context_lives_on = event->context == analysis_event(analysis, path->events[i + 1])->context;
        if (event->object == 0 || lifetime->freed != NO_EVENT || lifetime->last_use > path->events[i + 1] ||
            !context_lives_on)
            continue;
        if (event_process_flags(recording, event) & (PROCESS_CUT_SHORT | PROCESS_LIGHT | PROCESS_HAS_GAPS))
            continue;
        finding->affected_calls++;
        total_bytes += recording->allocations.items[event->object].bytes;
    }
    if (finding->affected_calls < LEAST_LEAKS)
        return false;
    finding_set_evidence(analysis, finding, "%s was never freed, nor used after the next call: %s in all",
                         name_allocation(analysis, analysis_event(analysis, path->events[0])->object),
                         SIZE(total_bytes));
    finding->advice =
        "free each buffer after its last use, reuse one, or leave out those that the run does not need";
    finding->matters_without_saving = true;
    return true;
}

const struct detector alloc_leaked = {"alloc.leaked", "leaked memory", detect};
