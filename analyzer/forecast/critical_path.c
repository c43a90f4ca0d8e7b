#include "analyzer/forecast/critical_path.h"

#include "analyzer/model/calls.h"
#include "support/map.h"
#include "support/progress.h"

// The steps of all events would take as much memory as the events. So the run is replayed once for each
// window. The path of a job goes to and fro between its ranks, and needs one window for all.
enum {
    MOST_WINDOWS = 6,
    SHORTEST_WINDOW = 1 << 10,
};

// It goes backwards. What a step waited for ended at exactly that time, and belongs to an earlier event,
// unless it is another rank's arrival.
struct walk {
    const struct analysis *analysis;
    struct replay_window window;
    critical_path parts;
    struct map part_numbers;
    struct map work_ends; // in a job: the event, counted from 1, by its device and its work's end
    int64_t now_ns;
    uint32_t event;
    int64_t jumps_left; // between ranks: calls that take no time could lead round in a circle
    bool is_on_gpu;
    bool tells_processes_apart;
};

const char *activity_name(enum activity activity)
{
    static const char *const names[] = {"host", "call", "gpu"};
    return names[activity];
}

static uint64_t line_key(const struct analysis *analysis, uint32_t index)
{
    const struct recording *recording = analysis->recording;
    const struct event *event = analysis_event(analysis, index);
    uint32_t work_name = event->work_count > 0 ? recording->works.items[event->first_work].name : 0;
    return hash_pair(analysis_site_key(analysis, event->stack), (uint64_t)event->name << 32 | work_name);
}

static const struct replay_step *step_of(const struct walk *walk, uint32_t index)
{
    return &walk->window.steps[index - walk->window.first];
}

static void step_back(struct walk *walk, uint32_t event, enum activity activity, int64_t to_ns)
{
    int64_t time_ns = walk->now_ns - GREATER(to_ns, walk->analysis->timing.start_up_ns);
    walk->now_ns = to_ns;
    if (time_ns <= 0)
        return;
    uint64_t key = line_key(walk->analysis, event) + activity;
    if (walk->tells_processes_apart)
        key = hash_pair(key, event_process(walk->analysis->recording, event));
    if (walk->parts.count == 0 || map_get(&walk->part_numbers, key) == 0) {
        array_push(&walk->parts, (struct critical_part){.event = event, .activity = activity});
        map_put(&walk->part_numbers, key, (uint32_t)walk->parts.count);
    }
    struct critical_part *part = &walk->parts.items[map_get(&walk->part_numbers, key) - 1];
    part->count++;
    part->time_ns += time_ns;
    if (activity != ACTIVITY_GPU)
        return;
    int64_t work_ns =
        LESSER(time_ns, work_span_ns(walk->analysis->recording, analysis_event(walk->analysis, event)));
    part->work_ns += work_ns;
    part->turn_ns += LESSER(time_ns - work_ns, step_of(walk, event)->turn_ns);
}

static void leave_host_work(struct walk *walk, uint32_t index)
{
    const struct replay_step *step = step_of(walk, index);
    walk->event = index;
    walk->is_on_gpu = step->deferred_awaited_ns > 0;
    step_back(walk, index, ACTIVITY_HOST, walk->is_on_gpu ? step->deferred_awaited_ns : step->free_ns);
}

static void leave_call(struct walk *walk, uint32_t index)
{
    const struct replay_step *step = step_of(walk, index);
    bool has_waited = step->awaited_ns > step->start_ns && step->awaited_ns <= walk->now_ns;
    step_back(walk, index, ACTIVITY_CALL, has_waited ? step->awaited_ns : step->start_ns);
    if (!has_waited)
        leave_host_work(walk, index);
    else if (step->awaited_rank != 0 && analysis_event(walk->analysis, index)->work_count == 0 &&
             walk->jumps_left-- > 0)
        leave_host_work(walk, step->awaited_rank - 1);
    else
        walk->is_on_gpu = true;
}

static uint64_t work_end_key(const struct walk *walk, uint32_t index, int64_t end_ns)
{
    const struct recording *recording = walk->analysis->recording;
    return hash_pair(recording->works.items[recording->events.items[index].first_work].device,
                     (uint64_t)end_ns);
}

// A kernel that waited for another rank's leads to that one, which ran for as long without waiting.
static void leave_work(struct walk *walk, uint32_t index)
{
    if (step_of(walk, index)->awaited_rank != 0 && walk->jumps_left-- > 0) {
        index = step_of(walk, index)->awaited_rank - 1;
        walk->event = index;
    }
    const struct replay_step *step = step_of(walk, index);
    step_back(walk, index, ACTIVITY_GPU, step->work_cause_ns);
    uint32_t earlier = step->work_followed_gpu && analysis_event(walk->analysis, index)->work_count > 0
                           ? map_get(&walk->work_ends, work_end_key(walk, index, walk->now_ns))
                           : 0;
    if (earlier != 0 && step->work_cause_ns < step->work_end_ns)
        walk->event = earlier;
    if (!step->work_followed_gpu)
        leave_call(walk, index);
}

// Ranks that share a GPU wait for each other's work there.
static void list_work_ends(struct walk *walk)
{
    for (uint32_t i = 0; i < walk->window.end; i++) {
        if (analysis_event(walk->analysis, i)->work_count > 0)
            map_put(&walk->work_ends, work_end_key(walk, i, step_of(walk, i)->work_end_ns), i + 1);
    }
}

static int compare_parts(const void *left, const void *right)
{
    const struct critical_part *one = left;
    const struct critical_part *other = right;
    if (one->time_ns != other->time_ns)
        return COMPARE(other->time_ns, one->time_ns);
    return COMPARE(one->event, other->event);
}

static void walk_through_window(struct walk *walk)
{
    walk->event = walk->window.end;
    while (walk->event > walk->window.first && walk->now_ns > walk->analysis->timing.start_up_ns) {
        uint32_t i = --walk->event;
        if (walk->is_on_gpu && step_of(walk, i)->work_end_ns == walk->now_ns)
            leave_work(walk, i);
        else if (!walk->is_on_gpu && step_of(walk, i)->end_ns == walk->now_ns)
            leave_call(walk, i);
    }
}

static critical_path find_path(const struct analysis *analysis, const change_list *changes,
                               bool tells_processes_apart)
{
    uint32_t count = (uint32_t)analysis->recording->events.count;
    uint32_t length =
        timing_has_job(&analysis->timing) ? count : GREATER(count / MOST_WINDOWS + 1, SHORTEST_WINDOW);
    struct walk walk = {analysis, {.first = count, .steps = allocate(length, sizeof *walk.window.steps)}};
    walk.jumps_left = count;
    walk.tells_processes_apart = tells_processes_apart;
    change_selection selection = {0};
    change_selection_add(&selection, changes);
    while (walk.window.first > 0) {
        progress_report("finding the critical path", count - walk.window.first, count);
        walk.window.end = walk.window.first;
        walk.window.first -= LESSER(length, walk.window.first);
        replay_into_window(analysis->recording, &analysis->timing, &selection, &walk.window);
        if (walk.window.end == count) {
            walk.now_ns = walk.window.end_ns;
            walk.is_on_gpu = walk.window.ends_on_gpu;
        }
        if (timing_has_job(&analysis->timing))
            list_work_ends(&walk);
        walk_through_window(&walk);
    }
    array_sort(&walk.parts, compare_parts);
    array_free(&selection);
    map_free(&walk.part_numbers);
    map_free(&walk.work_ends);
    free(walk.window.steps);
    return walk.parts;
}

critical_path critical_path_find(const struct analysis *analysis, const change_list *changes)
{
    return find_path(analysis, changes, false);
}

critical_path critical_path_find_by_process(const struct analysis *analysis)
{
    return find_path(analysis, NULL, true);
}
