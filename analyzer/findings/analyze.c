#include "analyzer/findings/analyze.h"

#include <stdio.h>

#include "analyzer/findings/agreement.h"
#include "analyzer/findings/detectors/detectors.h"
#include "analyzer/findings/doubts.h"
#include "analyzer/findings/frameworks/python_advice.h"
#include "analyzer/findings/judging.h"
#include "analyzer/findings/kinds.h"
#include "analyzer/findings/loop_plans.h"
#include "analyzer/findings/omissions.h"
#include "analyzer/findings/ranking.h"
#include "analyzer/findings/repeated_copies.h"
#include "analyzer/findings/saving_range.h"
#include "support/map.h"
#include "support/progress.h"
#include "support/side_task.h"

// In simulated events. Ranking has a budget of its own.
#define TRIAL_BUDGET 50000000ULL

enum {
    FEWEST_TRIALS = 4
};

struct weighed_path {
    const struct call_path *path;
    int64_t weight_ns;
};

// Half a percent of a short run, and no more than 10 ms until that is lost in a long one.
static int64_t least_saving_ns(int64_t run_ns)
{
    const int64_t below_noise_ns = 100000;
    const int64_t noticeable_ns = 10000000;
    return GREATER(below_noise_ns, LESSER(run_ns / 200, GREATER(noticeable_ns, run_ns / 2000)));
}

// Paths that differ only inside a library have one identity, and are told apart by their order.
static void name_finding(const struct analysis *analysis, struct finding *finding, struct map *taken)
{
    const uint64_t mask = (1ULL << 4 * FINDING_ID_LENGTH) - 1;
    uint64_t key = hash_pair(hash_string(finding->detector->kind),
                             call_path_identity(&analysis->paths, analysis->recording, finding->path));
    while (map_get(taken, key & mask))
        key = hash_pair(key, 0);
    map_put(taken, key & mask, 1);
    snprintf(finding->id, sizeof finding->id, "%0*x", FINDING_ID_LENGTH, (unsigned)(key & mask));
}

static void try_detector(struct analysis *analysis, const struct detector *detector,
                         const struct call_path *path)
{
    struct finding finding = {.detector = detector, .path = path, .partner = NO_EVENT};
    size_t untried_before = analysis->untried.count;
    bool is_found = detector->detect(analysis, path, &finding) && processes_agree(analysis, &finding);
    if (analysis->untried.count > untried_before)
        analysis->untried.kinds |= kind_of(detector);
    if (is_found && !path->is_intended) {
        array_push(&analysis->findings, finding);
        return;
    }
    if (is_found && analysis_weight_ns(analysis, &finding.changes) >= analysis->least_saving_ns)
        analysis->left_out.intended++;
    array_free(&finding.changes);
    if (is_found)
        array_push(&analysis->intended_findings, finding);
}

static void detect_on_path(struct analysis *analysis, const struct call_path *path)
{
    if (analysis_event(analysis, path->events[0])->flags & EVENT_INHERITED)
        return;
    for (size_t i = 0; i < detector_count; i++)
        try_detector(analysis, detectors[i], path);
}

// A loop's plan builds on the other findings.
static void detect_in_loops(struct analysis *analysis)
{
    loop_plans_make(analysis);
    array_each (plan, &analysis->loop_plans) {
        array_each (path, &plan->loop.launch_paths)
            try_detector(analysis, &launch_bound, &analysis->paths.list.items[*path]);
    }
}

static int compare_weights(const void *left_pointer, const void *right_pointer)
{
    const struct weighed_path *left = left_pointer;
    const struct weighed_path *right = right_pointer;
    return left->weight_ns != right->weight_ns ? COMPARE(right->weight_ns, left->weight_ns)
                                               : COMPARE(left->path, right->path);
}

static int compare_origins(const void *left_pointer, const void *right_pointer)
{
    const struct finding *left = left_pointer;
    const struct finding *right = right_pointer;
    return left->path != right->path ? COMPARE(left->path, right->path)
                                     : COMPARE(kind_of(left->detector), kind_of(right->detector));
}

// The paths that take longest come first, as the replays may not last for all.
void analysis_detect(struct analysis *analysis)
{
    size_t count = analysis->paths.list.count;
    struct weighed_path *weighed = allocate(count, sizeof *weighed);
    for (size_t i = 0; i < count; i++)
        weighed[i].path = &analysis->paths.list.items[i];
    for (uint32_t i = 0; i < analysis->recording->events.count; i++)
        weighed[analysis_path_number(analysis, i)].weight_ns += analysis_event_weight_ns(analysis, i);
    qsort(weighed, count, sizeof *weighed, compare_weights);
    analysis->trials_left = GREATER(TRIAL_BUDGET / (analysis->recording->events.count + 1), FEWEST_TRIALS);
    size_t calls_done = 0;
    for (size_t i = 0; i < count; i++) {
        progress_report("looking for waste", calls_done, analysis->recording->events.count);
        detect_on_path(analysis, weighed[i].path);
        calls_done += weighed[i].path->count;
    }
    free(weighed);
}

static void name_findings(struct analysis *analysis)
{
    struct map taken_ids = {0};
    array_sort(&analysis->findings, compare_origins);
    array_each (finding, &analysis->findings)
        name_finding(analysis, finding, &taken_ids);
    map_free(&taken_ids);
}

// It needs only the recording, and sets only the times.
static void time_run(void *argument)
{
    struct analysis *analysis = argument;
    timing_measure(&analysis->timing, analysis->recording);
    analysis_time_run(analysis);
    saving_ranges_prepare(analysis);
    analysis->least_saving_ns = least_saving_ns(analysis->run_ns);
}

// These need only the paths and the lifetimes.
static void list_events(void *argument)
{
    struct analysis *analysis = argument;
    event_lists_make(&analysis->event_lists, analysis->recording, &analysis->paths, analysis->lifetimes);
    library_objects_find(&analysis->library_objects, analysis->recording, &analysis->paths);
}

static void find_lifetimes(void *argument)
{
    struct analysis *analysis = argument;
    analysis->lifetimes = lifetimes_find(analysis->recording);
    repeated_copies_find(&analysis->first_copies, analysis->recording, analysis->lifetimes);
}

void analysis_judge(struct analysis *analysis, const struct recording *recording)
{
    *analysis = (struct analysis){.recording = recording};
    progress_begin();
    struct side_task timing;
    struct side_task beside;
    side_task_start(&timing, time_run, analysis, recording->events.count);
    side_task_start(&beside, find_lifetimes, analysis, recording->events.count);
    call_paths_find(&analysis->paths, recording);
    verdicts_init(&analysis->verdicts, recording);
    side_task_finish(&beside);
    side_task_start(&beside, list_events, analysis, recording->events.count);
    judge_calls(analysis, effort_allowed(recording->events.count));
    side_task_finish(&beside);
    side_task_finish(&timing);
    progress_end();
}

void analysis_find_waste(struct analysis *analysis)
{
    progress_begin();
    analysis_detect(analysis);
    detect_in_loops(analysis);
    name_findings(analysis);
    rank_findings(analysis);
    advise_python_users(analysis);
    omissions_add_of_recording(analysis);
    doubts_find(analysis);
    progress_end();
}

void analysis_run(struct analysis *analysis, const struct recording *recording)
{
    progress_begin();
    analysis_judge(analysis, recording);
    analysis_find_waste(analysis);
    progress_end();
}
