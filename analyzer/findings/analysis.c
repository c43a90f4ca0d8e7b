#include "analyzer/findings/analysis.h"

int64_t analysis_saving_ns(const struct analysis *analysis, const change_list *changes)
{
    return changes->count == 0 ? 0
                               : analysis->end_ns - replay(analysis->recording, &analysis->timing, changes);
}

int64_t analysis_event_weight_ns(const struct analysis *analysis, uint32_t index)
{
    const struct event *event = analysis_event(analysis, index);
    return (int64_t)event->duration_ns + work_span_ns(analysis->recording, event);
}

int64_t analysis_weight_ns(const struct analysis *analysis, const change_list *changes)
{
    int64_t total_ns = 0;
    array_each (change, changes)
        total_ns += analysis_event_weight_ns(analysis, change->event);
    return total_ns;
}

int64_t analysis_try_changes(struct analysis *analysis, const change_list *changes)
{
    if (analysis_weight_ns(analysis, changes) < analysis->least_saving_ns)
        return 0;
    if (analysis->trials_left == 0) {
        analysis->untried_fixes++;
        return 0;
    }
    analysis->trials_left--;
    return analysis_saving_ns(analysis, changes);
}

void analysis_free(struct analysis *analysis)
{
    array_each (finding, &analysis->findings)
        array_free(&finding->changes);
    array_free(&analysis->findings);
    array_free(&analysis->intended_findings);
    array_free(&analysis->groups);
    array_free(&analysis->paths_left_out);
    array_free(&analysis->warnings);
    timing_free(&analysis->timing);
    call_paths_free(&analysis->paths);
    free(analysis->lifetimes);
    verdicts_free(&analysis->verdicts);
    event_lists_free(&analysis->event_lists);
    arena_free(&analysis->arena);
}
