#include "analyzer/timeline/timeline_slices.h"

#include "support/progress.h"

// The steps of all events would take as much memory as the events, so a long run is replayed in windows.
enum {
    MOST_WINDOWS = 6,
    SHORTEST_WINDOW = 1 << 20,
};

// A wait that a fix moves. Its slice stays where the call was until its thread comes to the event `target`.
struct moved_wait {
    uint32_t target; // or 0
    uint32_t lane;
    size_t position;
};

struct placement {
    const struct timeline *timeline;
    struct timeline_slices *slices;
    bool is_predicted;
    size_t next_item;
    size_t next_change;
    struct moved_wait *moved_waits; // for each thread
};

struct interval {
    int64_t start_ns;
    int64_t end_ns;
};

static void add_slice(struct placement *placement, size_t item, struct interval interval, int64_t waiting_ns)
{
    int64_t start_ns = GREATER(interval.start_ns, 0);
    int64_t duration_ns = GREATER(interval.end_ns - start_ns, 0);
    struct timeline_slice slice = {start_ns, duration_ns, LESSER(GREATER(waiting_ns, 0), duration_ns),
                                   (uint32_t)item};
    array_push(&placement->slices->of_lane[placement->timeline->items.items[item].lane], slice);
}

// A replay moves a call's works as one, so the pieces keep their places within the whole.
static void add_works(struct placement *placement, const struct event *event, struct interval whole)
{
    const struct recording *recording = placement->timeline->analysis->recording;
    int64_t first_ns = work_start_ns(recording, event);
    double scale =
        (double)(whole.end_ns - whole.start_ns) / (double)GREATER(work_span_ns(recording, event), 1);
    for (size_t i = 0; i < event->work_count; i++) {
        const struct work *work = &recording->works.items[event->first_work + i];
        int64_t offset_ns = GREATER((int64_t)work->start_ns - first_ns, 0);
        int64_t start_ns = whole.start_ns + (int64_t)((double)offset_ns * scale);
        struct interval piece = {start_ns, start_ns + (int64_t)((double)work->duration_ns * scale)};
        add_slice(placement, placement->next_item + 1 + i, piece, 0);
    }
}

static bool is_next_item(const struct placement *placement, uint32_t event)
{
    const struct timeline *timeline = placement->timeline;
    return placement->next_item < timeline->items.count &&
           timeline->items.items[placement->next_item].event == event;
}

static void place_as_measured(struct placement *placement)
{
    const struct analysis *analysis = placement->timeline->analysis;
    for (uint32_t i = 0; i < analysis->recording->events.count; i++) {
        const struct event *event = analysis_event(analysis, i);
        struct interval call = {(int64_t)event->start_ns, (int64_t)event_end_ns(event)};
        struct interval work = {work_start_ns(analysis->recording, event),
                                work_end_ns(analysis->recording, event)};
        placement->slices->end_ns = GREATER(placement->slices->end_ns, GREATER(call.end_ns, work.end_ns));
        if (!is_next_item(placement, i))
            continue;
        add_slice(placement, placement->next_item, call, analysis_timing(analysis, i).blocked_ns);
        add_works(placement, event, work);
        placement->next_item += 1 + (size_t)event->work_count;
    }
}

// Work that the replay did not put into a stream keeps its distance from its call.
static struct interval replayed_work(const struct recording *recording, const struct change *change,
                                     const struct replay_step *step)
{
    const struct event *event = &recording->events.items[change->event];
    int64_t duration_ns = change_work_ns(recording, change);
    int64_t end_ns = step->work_end_ns;
    if (end_ns == 0)
        end_ns = step->start_ns + work_start_ns(recording, event) - (int64_t)event->start_ns + duration_ns;
    int64_t start_ns = GREATER(end_ns - duration_ns, GREATER(step->start_ns, step->awaited_ns));
    return (struct interval){LESSER(start_ns, end_ns), end_ns};
}

static void place_moved_wait(struct placement *placement, const struct change *change,
                             const struct replay_step *step)
{
    const struct analysis *analysis = placement->timeline->analysis;
    struct moved_wait *wait = &placement->moved_waits[analysis_event(analysis, change->event)->thread];
    if (wait->target == 0 || change->event < wait->target)
        return;
    struct timeline_slice *slice = &placement->slices->of_lane[wait->lane].items[wait->position];
    struct call_timing call = analysis_timing(analysis, change->event);
    slice->start_ns = step->free_ns + change_gap_ns(&call, change);
    slice->duration_ns = step->start_ns - slice->start_ns;
    slice->waiting_ns = GREATER(step->deferred_awaited_ns - slice->start_ns, 0);
    wait->target = 0;
}

static void place_step(struct placement *placement, uint32_t index, const struct replay_step *step)
{
    const struct timeline *timeline = placement->timeline;
    const struct event *event = analysis_event(timeline->analysis, index);
    struct change change = {.event = index};
    if (placement->is_predicted)
        change = timeline_change_at(timeline, &placement->next_change, index);
    place_moved_wait(placement, &change, step);
    if (!is_next_item(placement, index))
        return;
    const struct timeline_item *item = &timeline->items.items[placement->next_item];
    if (placement->is_predicted && item->fate == FATE_MOVED)
        placement->moved_waits[event->thread] =
            (struct moved_wait){change.target, item->lane, placement->slices->of_lane[item->lane].count};
    add_slice(placement, placement->next_item, (struct interval){step->start_ns, step->end_ns},
              step->awaited_ns - step->start_ns);
    if (!(change.flags & CHANGE_DROP))
        add_works(placement, event, replayed_work(timeline->analysis->recording, &change, step));
    placement->next_item += 1 + (size_t)event->work_count;
}

// Where the next window has to start. After the last item, an empty one finds the end of the run.
static uint32_t next_shown_event(const struct placement *placement)
{
    const struct timeline *timeline = placement->timeline;
    return placement->next_item < timeline->items.count
               ? timeline->items.items[placement->next_item].event
               : (uint32_t)timeline->analysis->recording->events.count;
}

static void place_as_replayed(struct placement *placement)
{
    const struct analysis *analysis = placement->timeline->analysis;
    uint32_t count = (uint32_t)analysis->recording->events.count;
    uint32_t length = GREATER(count / MOST_WINDOWS + 1, LESSER(count, (uint32_t)SHORTEST_WINDOW));
    struct replay_window window = {.steps = allocate(length, sizeof *window.steps)};
    change_selection changes = {0};
    for (size_t i = 0; placement->is_predicted && i < placement->timeline->changes.count; i++)
        array_push(&changes, placement->timeline->changes.items[i]);
    while (window.end < count) {
        progress_report("laying out the timeline", window.end, count);
        // A moved wait may come before the next call, so only a whole window without calls is passed over.
        uint32_t next = next_shown_event(placement);
        window.first = next - window.end >= length ? next : window.end;
        window.end = window.first + LESSER(length, count - window.first);
        replay_into_window(analysis->recording, &analysis->timing, &changes, &window);
        for (uint32_t i = window.first; i < window.end; i++)
            place_step(placement, i, &window.steps[i - window.first]);
    }
    placement->slices->end_ns = window.end_ns;
    array_free(&changes);
    free(window.steps);
}

static int compare_starts(const void *left, const void *right)
{
    return COMPARE(((const struct timeline_slice *)left)->start_ns,
                   ((const struct timeline_slice *)right)->start_ns);
}

void timeline_slices_make(struct timeline_slices *slices, const struct timeline *timeline,
                          enum timeline_clock clock)
{
    size_t lane_count = timeline->lanes.count;
    *slices = (struct timeline_slices){allocate(lane_count, sizeof *slices->of_lane), lane_count};
    struct placement placement = {
        .timeline = timeline,
        .slices = slices,
        .is_predicted = clock == TIMELINE_PREDICTED,
        .moved_waits = allocate(timeline->analysis->recording->threads.count, sizeof *placement.moved_waits),
    };
    progress_begin();
    if (clock == TIMELINE_MEASURED)
        place_as_measured(&placement);
    else
        place_as_replayed(&placement);
    progress_end();
    for (size_t lane = 0; lane < lane_count; lane++)
        array_sort(&slices->of_lane[lane], compare_starts);
    free(placement.moved_waits);
}

void timeline_slices_free(struct timeline_slices *slices)
{
    for (size_t lane = 0; lane < slices->lane_count; lane++)
        array_free(&slices->of_lane[lane]);
    free(slices->of_lane);
}
