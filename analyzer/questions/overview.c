#include "analyzer/questions/overview.h"

#include <string.h>

#include "analyzer/findings/spread.h"
#include "analyzer/model/calls.h"
#include "analyzer/model/places.h"
#include "analyzer/questions/concurrency.h"
#include "analyzer/questions/first_call.h"
#include "analyzer/questions/overlap.h"
#include "support/progress.h"
#include "support/side_task.h"
#include "support/units.h"

enum {
    LEAST_HINT_PERCENT = 5 // of the run
};

static const struct {
    const char *title;
    const char *name;
} limit_names[LIMIT_COUNT] = {
    {"GPU work", "gpu_work"},          {"transfers", "transfers"}, {"launches", "launches"},
    {"host work", "host_work"},        {"set-up", "set_up"},       {"MPI", "mpi"},
    {"sharing the GPU", "shared_gpu"},
};

const char *run_limit_title(enum run_limit limit)
{
    return limit_names[limit].title;
}

const char *run_limit_name(enum run_limit limit)
{
    return limit_names[limit].name;
}

static enum run_limit limit_of_call(const struct recording *recording, const struct event *event)
{
    if (operation_is_mpi(event->operation))
        return LIMIT_MPI;
    if (copy_host_side(recording, event))
        return LIMIT_TRANSFERS;
    if (event->operation == OP_ALLOCATE || event->operation == OP_FREE)
        return LIMIT_SET_UP;
    bool is_about_work = event_is_stream_operation(event) || event_is_explicit_wait(event) ||
                         event->operation == OP_STREAM_QUERY || event->operation == OP_EVENT_QUERY;
    return is_about_work ? LIMIT_LAUNCHES : LIMIT_SET_UP;
}

static void add_part(struct limit_share *shares, const struct analysis *analysis,
                     const struct critical_part *part)
{
    const struct event *event = analysis_event(analysis, part->event);
    enum run_limit limit =
        part->activity == ACTIVITY_HOST ? LIMIT_HOST_WORK : limit_of_call(analysis->recording, event);
    int64_t work_ns = limit == LIMIT_LAUNCHES ? part->work_ns : 0;
    shares[LIMIT_GPU_WORK].time_ns += work_ns;
    shares[LIMIT_SHARED_GPU].time_ns += part->turn_ns;
    shares[limit].time_ns += part->time_ns - work_ns - part->turn_ns;
}

static int compare_shares(const void *left_pointer, const void *right_pointer)
{
    const struct limit_share *left = left_pointer;
    const struct limit_share *right = right_pointer;
    return left->time_ns != right->time_ns ? COMPARE(right->time_ns, left->time_ns)
                                           : COMPARE(left->limit, right->limit);
}

struct overview_survey {
    struct analysis analysis; // a copy, of which only the paths and the times are used
    struct limit_share shares[LIMIT_COUNT];
    struct critical_rank critical_rank;
    struct overlap overlap;
    struct concurrency concurrency;
    struct side_task tasks[3];
};

// The path has the parts of each process apart.
static struct critical_rank find_critical_rank(const struct recording *recording, const critical_path *path)
{
    struct critical_rank *of_processes = allocate(recording->processes.count, sizeof *of_processes);
    struct critical_rank most = {0};
    array_each (part, path) {
        const struct rank *rank = rank_of_process(recording, event_process(recording, part->event));
        if (!rank)
            continue;
        struct critical_rank *own = &of_processes[rank->process];
        if (own->time_ns == 0)
            *own = (struct critical_rank){rank->number, .longest = *part};
        own->time_ns += part->time_ns;
        if (own->time_ns > most.time_ns)
            most = *own;
    }
    free(of_processes);
    return most;
}

static void find_limits(void *argument)
{
    struct overview_survey *survey = argument;
    critical_path path = critical_path_find_by_process(&survey->analysis);
    if (timing_has_job(&survey->analysis.timing))
        survey->critical_rank = find_critical_rank(survey->analysis.recording, &path);
    for (int limit = 0; limit < LIMIT_COUNT; limit++)
        survey->shares[limit].limit = limit;
    array_each (part, &path)
        add_part(survey->shares, &survey->analysis, part);
    qsort(survey->shares, LIMIT_COUNT, sizeof survey->shares[0], compare_shares);
    array_free(&path);
}

static void find_overlap(void *argument)
{
    struct overview_survey *survey = argument;
    overlap_find(&survey->overlap, &survey->analysis);
}

static void find_concurrency(void *argument)
{
    struct overview_survey *survey = argument;
    concurrency_find(&survey->concurrency, &survey->analysis);
}

static struct hint hint_at_set_up(struct analysis *analysis)
{
    struct hint hint = {"first-call", first_call_suspect(analysis)};
    struct first_call answer = {0};
    if (hint.argument && first_call_find(&answer, analysis, hint.argument) && answer.recurrences.count > 0) {
        const struct recurrence *worst = answer.recurrences.items;
        hint.time_ns = worst->each_ns * (int64_t)answer.later_count;
        hint.text = arena_format(&analysis->arena, "Each later call of %s pays %s of set-up, because of %s",
                                 hint.argument, DURATION(worst->each_ns),
                                 frame_place(&analysis->arena, analysis->recording,
                                             stack_site(analysis->recording, worst->stack)));
    }
    first_call_free(&answer);
    return hint;
}

static struct hint hint_at_overlap(struct analysis *analysis, const struct overlap *overlap)
{
    struct hint hint = {"overlap", .time_ns = overlap->missed_ns};
    int64_t slowness_ns = 0;
    array_each (rows, &overlap->narrow_rows)
        slowness_ns += rows->recorded_ns - rows->contiguous_ns;
    slowness_ns = LESSER(slowness_ns, overlap->copies_ns - overlap->together_ns);
    if (slowness_ns > overlap->missed_ns) {
        hint.time_ns = slowness_ns;
        hint.text =
            arena_format(&analysis->arena, "Copies in narrow rows ran for %s with no kernel beside them",
                         DURATION(slowness_ns));
    } else {
        hint.text = arena_format(&analysis->arena, "Copies and kernels could have overlapped for %s more",
                                 DURATION(overlap->missed_ns));
    }
    return hint;
}

// Ready kernels wait side by side, so their waits can add up to more than the run.
static struct hint hint_at_concurrency(struct analysis *analysis, const struct concurrency *concurrency)
{
    struct hint hint = {"occupancy", .time_ns = LESSER(concurrency->kept_waiting_ns[concurrency->scarcest],
                                                       concurrency->state_ns[GPU_FULL])};
    if (hint.time_ns > concurrency->stream_gain_ns) {
        hint.text =
            arena_format(&analysis->arena, "Kernels of different streams took turns for %s, for lack of %s",
                         DURATION(hint.time_ns), resource_name(concurrency->scarcest));
    } else {
        hint.time_ns = concurrency->stream_gain_ns;
        hint.text = arena_format(&analysis->arena,
                                 "Kernels left room on the GPU while others were queued, which is worth up "
                                 "to %s if they are independent",
                                 DURATION(hint.time_ns));
    }
    return hint;
}

static void add_hint(struct overview *overview, const struct analysis *analysis, struct hint hint)
{
    if (hint.time_ns >= GREATER(analysis->run_ns / 100 * LEAST_HINT_PERCENT, analysis->least_saving_ns))
        overview->hints[overview->hint_count++] = hint;
}

struct overview_survey *overview_start(const struct analysis *analysis)
{
    static void (*const finders[])(void *) = {find_limits, find_overlap, find_concurrency};
    struct overview_survey *survey = allocate(1, sizeof *survey);
    survey->analysis = *analysis;
    for (size_t i = 0; i < COUNT_OF(finders); i++)
        side_task_start(&survey->tasks[i], finders[i], survey, analysis->recording->events.count);
    return survey;
}

struct overview overview_finish(struct overview_survey *survey, struct analysis *analysis)
{
    struct overview overview = {0};
    add_hint(&overview, analysis, hint_at_set_up(analysis));
    progress_begin();
    for (size_t i = 0; i < COUNT_OF(survey->tasks); i++) {
        progress_report("finding what limits the run", i, COUNT_OF(survey->tasks));
        side_task_finish(&survey->tasks[i]);
    }
    progress_end();
    overview.critical_rank = survey->critical_rank;
    memcpy(overview.shares, survey->shares, sizeof overview.shares);
    add_hint(&overview, analysis, hint_at_overlap(analysis, &survey->overlap));
    add_hint(&overview, analysis, hint_at_concurrency(analysis, &survey->concurrency));
    overlap_free(&survey->overlap);
    concurrency_free(&survey->concurrency);
    free(survey);
    return overview;
}

struct overview overview_make(struct analysis *analysis)
{
    return overview_finish(overview_start(analysis), analysis);
}
