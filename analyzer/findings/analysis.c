#include "analyzer/findings/analysis.h"

#include "analyzer/findings/loop_plans.h"

int64_t analysis_saving_ns(const struct analysis *analysis, const change_list *changes)
{
    return changes->count == 0 ? 0
                               : analysis->end_ns - replay(analysis->recording, &analysis->timing, changes);
}

static struct replay_window replay_to_the_end(const struct analysis *analysis, change_selection *changes)
{
    const struct recording *recording = analysis->recording;
    struct replay_window window = {.first = (uint32_t)recording->events.count,
                                   .end = (uint32_t)recording->events.count};
    if (recording->processes.count > 1 || recording->ranks.count > 0)
        window.processes = allocate(recording->processes.count, sizeof *window.processes);
    replay_into_window(recording, &analysis->timing, changes, &window);
    return window;
}

void analysis_time_run(struct analysis *analysis)
{
    struct replay_window window = replay_to_the_end(analysis, &(change_selection){0});
    analysis->end_ns = window.end_ns;
    analysis->processes = window.processes;
    analysis->run_ns = GREATER(analysis->end_ns - analysis->timing.start_up_ns, 1);
}

int64_t analysis_busy_ns(const struct analysis *analysis, uint32_t process)
{
    const struct process_times *times = &analysis->processes[process];
    return GREATER(times->end_ns - times->started_ns - times->communicating_ns, 0);
}

static bool may_be_awaited_unseen(const struct timing *timing, size_t process)
{
    return !timing_has_job(timing) || timing->meetings.members[process].job == 0;
}

// Processes that do the same differ a little by chance, which is no range worth showing.
struct saving analysis_predict(const struct analysis *analysis, change_selection *changes)
{
    const int64_t chance_one_in = 10;
    if (changes->count == 0)
        return (struct saving){0};
    struct replay_window window = replay_to_the_end(analysis, changes);
    int64_t run_ns = analysis->end_ns - window.end_ns;
    int64_t most_ns = run_ns;
    for (size_t i = 0; window.processes && i < analysis->recording->processes.count; i++) {
        if (may_be_awaited_unseen(&analysis->timing, i))
            most_ns = GREATER(most_ns, analysis->processes[i].end_ns - window.processes[i].end_ns);
    }
    free(window.processes);
    return (struct saving){run_ns, most_ns - run_ns > run_ns / chance_one_in ? most_ns : run_ns};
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
    int64_t weight_ns = analysis_weight_ns(analysis, changes);
    if (weight_ns < analysis->least_saving_ns)
        return 0;
    if (analysis->trials_left == 0) {
        analysis->untried.count++;
        analysis->untried.weight_ns += weight_ns;
        return 0;
    }
    analysis->trials_left--;
    change_selection selection = {0};
    change_selection_add(&selection, changes);
    int64_t saving_ns = analysis_predict(analysis, &selection).most_ns;
    array_free(&selection);
    return saving_ns;
}

void analysis_free(struct analysis *analysis)
{
    array_each (finding, &analysis->findings)
        array_free(&finding->changes);
    array_free(&analysis->findings);
    array_free(&analysis->intended_findings);
    array_free(&analysis->groups);
    array_free(&analysis->paths_left_out);
    array_free(&analysis->minor_findings);
    array_free(&analysis->omissions);
    array_free(&analysis->doubts);
    loop_plans_free(analysis);
    free(analysis->processes);
    timing_free(&analysis->timing);
    call_paths_free(&analysis->paths);
    free(analysis->lifetimes);
    verdicts_free(&analysis->verdicts);
    event_lists_free(&analysis->event_lists);
    map_free(&analysis->first_copies);
    library_objects_free(&analysis->library_objects);
    arena_free(&analysis->arena);
}
