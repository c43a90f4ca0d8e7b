#include "analyzer/findings/agreement.h"

#include "analyzer/findings/kinds.h"
#include "analyzer/model/calls.h"

bool processes_agree(const struct analysis *analysis, const struct finding *finding)
{
    const struct call_path *path = finding->path;
    if (event_process(analysis->recording, path->events[0]) ==
            event_process(analysis->recording, path->events[path->count - 1]) ||
        !kind_rests_on_evidence(finding->detector->kind))
        return true;
    int64_t *margins = allocate(analysis->recording->processes.count, sizeof *margins);
    array_each (change, &finding->changes) {
        if (analysis_path_of(analysis, change->event) == path)
            margins[event_process(analysis->recording, change->event)] += TYPICAL_ONE_IN;
    }
    bool agree = true;
    for (size_t i = 0; agree && i < path->count; i++)
        agree = --margins[event_process(analysis->recording, path->events[i])] >= 0;
    free(margins);
    return agree;
}
