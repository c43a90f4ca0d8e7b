#include "analyzer/findings/spread.h"

#include "analyzer/findings/rank_summary.h"
#include "analyzer/model/calls.h"

// A rank's times in several processes, or in several jobs, are added up.
struct rank_times {
    ARRAY(struct rank_time) list;
    struct map positions; // counted from 1
};

static int compare_processes(const void *left, const void *right)
{
    return COMPARE(((const struct rank *)left)->process, ((const struct rank *)right)->process);
}

const struct rank *rank_of_process(const struct recording *recording, uint32_t process)
{
    if (recording->ranks.count == 0)
        return NULL;
    return bsearch(&(struct rank){process}, recording->ranks.items, recording->ranks.count,
                   sizeof *recording->ranks.items, compare_processes);
}

static void add_time(struct rank_times *times, uint32_t rank, int64_t time_ns)
{
    uint32_t position = map_get(&times->positions, rank + 1);
    if (position == 0 || times->list.count == 0) {
        array_push(&times->list, (struct rank_time){rank});
        position = (uint32_t)times->list.count;
        map_put(&times->positions, rank + 1, position);
    }
    times->list.items[position - 1].time_ns += time_ns;
}

static int compare_times(const void *left_pointer, const void *right_pointer)
{
    const struct rank_time *left = left_pointer;
    const struct rank_time *right = right_pointer;
    return left->time_ns != right->time_ns ? COMPARE(left->time_ns, right->time_ns)
                                           : COMPARE(right->rank, left->rank);
}

// Frees the times.
static struct spread take_spread(struct rank_times *times)
{
    size_t count = times->list.count;
    struct spread spread = {count};
    array_sort(&times->list, compare_times);
    double mean_ns = 0;
    array_each (time, &times->list)
        mean_ns += (double)time->time_ns / (double)count;
    if (count > 0)
        spread = (struct spread){count, times->list.items[0], times->list.items[count / 2],
                                 times->list.items[count - 1], (int64_t)mean_ns};
    array_free(&times->list);
    map_free(&times->positions);
    return spread;
}

struct spread spread_of_load(const struct analysis *analysis)
{
    struct rank_times times = {0};
    if (!timing_has_job(&analysis->timing))
        return (struct spread){0};
    array_each (rank, &analysis->recording->ranks) {
        if (analysis->timing.meetings.members[rank->process].job != 0)
            add_time(&times, rank->number, analysis_busy_ns(analysis, rank->process));
    }
    for (size_t i = 0; i < analysis->other_rank_count; i++)
        add_time(&times, analysis->other_ranks[i].rank, analysis->other_ranks[i].busy_ns);
    return take_spread(&times);
}

struct spread spread_of_path(const struct analysis *analysis, const struct call_path *path)
{
    const struct recording *recording = analysis->recording;
    struct rank_times times = {0};
    for (size_t i = 0; recording->ranks.count > 1 && i < path->count; i++) {
        const struct rank *rank = rank_of_process(recording, event_process(recording, path->events[i]));
        if (rank)
            add_time(&times, rank->number, (int64_t)analysis_event(analysis, path->events[i])->duration_ns);
    }
    uint64_t key = rank_summary_path_key(recording, path);
    for (size_t i = 0; i < analysis->other_rank_count; i++) {
        const struct path_time *time = rank_summary_path(&analysis->other_ranks[i], key);
        if (time)
            add_time(&times, analysis->other_ranks[i].rank, time->time_ns);
    }
    return take_spread(&times);
}
