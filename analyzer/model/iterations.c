// Each call path of launches is tried as a marker that comes once in an iteration. The one wins whose usual
// distances hold the most calls: that of an inner loop leaves out what the outer one does besides, and that
// of an outer loop leaves out its whole last round.
#include "analyzer/model/iterations.h"

#include "analyzer/model/calls.h"
#include "support/median.h"

enum {
    LEAST_ITERATIONS = 16,
    LEAST_LAUNCHES = 100,
    LONGEST_ITERATION = 20000, // calls
    MOST_LOOPS = 16,
    MOST_HAND_OFFS = 8, // between threads, in one iteration
    USUAL_WITHIN_ONE_IN = 4,
    NOTABLE_ONE_IN = 50,
};

struct interval {
    uint32_t first;
    uint32_t end; // the same thread's next call from the path
};

typedef ARRAY(struct interval) intervals;

struct marker {
    const struct call_path *path;
    uint32_t usual_length;
    size_t covered; // calls in the intervals of about that length
};

struct finder {
    const struct recording *recording;
    const struct call_paths *paths;
    uint32_t *ordinals;    // of each event among its thread's
    uint32_t *last_seen;   // room for an event of each thread, counted from 1
    uint32_t *launches_of; // room for a count for each path
    bool *is_taken;        // for each path
};

static uint32_t thread_of(const struct finder *finder, uint32_t event)
{
    return finder->recording->events.items[event].thread;
}

static uint32_t path_of(const struct finder *finder, uint32_t event)
{
    return call_path_number(finder->paths, &finder->recording->events.items[event]);
}

static bool is_launch(const struct finder *finder, uint32_t index)
{
    const struct event *event = &finder->recording->events.items[index];
    return event->operation == OP_LAUNCH && event_took_effect(event);
}

static uint32_t length_of(const struct finder *finder, struct interval interval)
{
    return finder->ordinals[interval.end] - finder->ordinals[interval.first];
}

static bool is_usual(const struct finder *finder, const struct marker *marker, struct interval interval)
{
    int64_t difference = (int64_t)length_of(finder, interval) - marker->usual_length;
    return llabs(difference) <= marker->usual_length / USUAL_WITHIN_ONE_IN;
}

static intervals intervals_of(const struct finder *finder, const struct call_path *path)
{
    intervals found = {0};
    for (size_t i = 0; i < path->count; i++) {
        uint32_t *last = &finder->last_seen[thread_of(finder, path->events[i])];
        if (*last != 0)
            array_push(&found, (struct interval){*last - 1, path->events[i]});
        *last = path->events[i] + 1;
    }
    for (size_t i = 0; i < path->count; i++)
        finder->last_seen[thread_of(finder, path->events[i])] = 0;
    return found;
}

static struct marker try_marker(const struct finder *finder, const struct call_path *path)
{
    struct marker marker = {path};
    intervals all = intervals_of(finder, path);
    ARRAY(int64_t) lengths = {0};
    array_each (interval, &all)
        array_push(&lengths, length_of(finder, *interval));
    marker.usual_length = lengths.count > 0 ? (uint32_t)median_of(lengths.items, lengths.count) : 0;
    size_t usual_count = 0;
    array_each (interval, &all) {
        usual_count += is_usual(finder, &marker, *interval);
        marker.covered += is_usual(finder, &marker, *interval) ? length_of(finder, *interval) : 0;
    }
    if (usual_count < LEAST_ITERATIONS || marker.usual_length > LONGEST_ITERATION)
        marker.covered = 0;
    array_free(&lengths);
    array_free(&all);
    return marker;
}

static int compare_markers(const void *left, const void *right)
{
    return COMPARE(((const struct marker *)right)->covered, ((const struct marker *)left)->covered);
}

// Another thread belongs to the iteration if the two take turns, as PyTorch's autograd does with its caller.
static bool takes_turns(const struct finder *finder, struct interval interval)
{
    size_t hand_offs = 0;
    for (uint32_t i = interval.first; i < interval.end && hand_offs <= MOST_HAND_OFFS; i++)
        hand_offs += thread_of(finder, i) != thread_of(finder, i + 1);
    return hand_offs <= MOST_HAND_OFFS;
}

static bool has_one_thread_in_each_process(const struct finder *finder, const struct call_path *path)
{
    for (size_t i = 1; i < path->count; i++) {
        uint32_t before = path->events[i - 1];
        if (thread_of(finder, before) != thread_of(finder, path->events[i]) &&
            event_process(finder->recording, before) == event_process(finder->recording, path->events[i]))
            return false;
    }
    return true;
}

// An iteration begins with the call that the loop made first of all.
static uint32_t find_opening_path(const struct finder *finder, struct interval interval)
{
    uint32_t opening = path_of(finder, interval.first);
    for (uint32_t i = interval.first; i < interval.end; i++) {
        if (thread_of(finder, i) == thread_of(finder, interval.first))
            opening = LESSER(opening, path_of(finder, i));
    }
    return opening;
}

// The first call from the opening path after `limit`, on the thread of the marker and no later than that.
static uint32_t opening_before(const struct finder *finder, uint32_t opening, uint32_t marker, uint32_t limit)
{
    const struct call_path *path = &finder->paths->list.items[opening];
    uint32_t event = call_path_event_after(path, limit);
    while (event < marker && thread_of(finder, event) != thread_of(finder, marker))
        event = call_path_event_after(path, event);
    return LESSER(event, marker);
}

static void add_iteration(const struct finder *finder, struct interval interval, bool may_hand_off,
                          struct recorded_loop *loop)
{
    bool has_all_threads = may_hand_off && takes_turns(finder, interval);
    array_push(&loop->starts, (uint32_t)loop->events.count);
    for (uint32_t i = interval.first; i < interval.end; i++) {
        if (has_all_threads || thread_of(finder, i) == thread_of(finder, interval.first))
            array_push(&loop->events, i);
    }
}

static size_t find_typical(const struct finder *finder, const struct marker *marker, const intervals *all)
{
    size_t position = all->count / 2;
    while (length_of(finder, all->items[position]) != marker->usual_length)
        position = (position + 1) % all->count;
    return position;
}

// Moves each interval back to where its iteration begins. That is known once its thread has had one.
static void gather_iterations(const struct finder *finder, const struct marker *marker, const intervals *all,
                              struct recorded_loop *loop)
{
    const struct interval *typical = &all->items[find_typical(finder, marker, all)];
    uint32_t opening = find_opening_path(finder, *typical);
    bool may_hand_off = has_one_thread_in_each_process(finder, marker->path);
    array_each (interval, all) {
        uint32_t *start = &finder->last_seen[thread_of(finder, interval->first)];
        uint32_t end = opening_before(finder, opening, interval->end, interval->first);
        if (interval == typical)
            loop->typical = loop->starts.count;
        if (is_usual(finder, marker, *interval))
            add_iteration(finder, (struct interval){*start != 0 ? *start - 1 : interval->first, end},
                          may_hand_off, loop);
        *start = end + 1;
    }
    array_push(&loop->starts, (uint32_t)loop->events.count);
    array_each (interval, all)
        finder->last_seen[thread_of(finder, interval->first)] = 0;
}

static bool meets_other_loop(const struct finder *finder, struct interval interval)
{
    for (uint32_t i = interval.first; i < interval.end; i++) {
        if (thread_of(finder, i) == thread_of(finder, interval.first) && finder->is_taken[path_of(finder, i)])
            return true;
    }
    return false;
}

static void insert_by_launches(const struct finder *finder, id_array *paths, uint32_t path)
{
    size_t position = paths->count;
    array_push(paths, path);
    for (; position > 0 && finder->launches_of[paths->items[position - 1]] < finder->launches_of[path];
         position--)
        paths->items[position] = paths->items[position - 1];
    paths->items[position] = path;
}

static void take_launch_paths(const struct finder *finder, struct recorded_loop *loop)
{
    array_each (event, &loop->events) {
        loop->launches += is_launch(finder, *event);
        finder->launches_of[path_of(finder, *event)] += is_launch(finder, *event);
    }
    uint32_t most = 0;
    for (size_t path = 0; path < finder->paths->list.count; path++)
        most = finder->is_taken[path] ? most : GREATER(most, finder->launches_of[path]);
    for (uint32_t path = 0; path < finder->paths->list.count; path++) {
        uint32_t launches = finder->is_taken[path] ? 0 : finder->launches_of[path];
        bool is_notable = (size_t)launches * NOTABLE_ONE_IN >= loop->launches;
        if (launches > 0 && (is_notable || (launches == most && loop->launch_paths.count == 0)))
            insert_by_launches(finder, &loop->launch_paths, path);
        finder->is_taken[path] |= launches > 0;
    }
    for (size_t path = 0; path < finder->paths->list.count; path++)
        finder->launches_of[path] = 0;
}

static void add_loop(const struct finder *finder, const struct marker *marker, recorded_loops *loops)
{
    struct recorded_loop loop = {0};
    intervals all = intervals_of(finder, marker->path);
    if (!meets_other_loop(finder, all.items[find_typical(finder, marker, &all)])) {
        gather_iterations(finder, marker, &all, &loop);
        take_launch_paths(finder, &loop);
    }
    if (loop.launches >= LEAST_LAUNCHES && loop.launch_paths.count > 0)
        array_push(loops, loop);
    else
        recorded_loop_free(&loop);
    array_free(&all);
}

static uint32_t *number_events_by_thread(const struct recording *recording)
{
    uint32_t *ordinals = allocate(recording->events.count, sizeof *ordinals);
    uint32_t *counts = allocate(recording->threads.count, sizeof *counts);
    for (size_t i = 0; i < recording->events.count; i++)
        ordinals[i] = counts[recording->events.items[i].thread]++;
    free(counts);
    return ordinals;
}

recorded_loops recorded_loops_find(const struct recording *recording, const struct call_paths *paths)
{
    struct finder finder = {
        recording,
        paths,
        .ordinals = number_events_by_thread(recording),
        .last_seen = allocate(recording->threads.count, sizeof *finder.last_seen),
        .launches_of = allocate(paths->list.count, sizeof *finder.launches_of),
        .is_taken = allocate(paths->list.count, sizeof *finder.is_taken),
    };
    ARRAY(struct marker) markers = {0};
    array_each (path, &paths->list) {
        if (path->count > LEAST_ITERATIONS && is_launch(&finder, path->events[0]))
            array_push(&markers, try_marker(&finder, path));
    }
    array_sort(&markers, compare_markers);
    recorded_loops loops = {0};
    array_each (marker, &markers) {
        if (marker->covered >= LEAST_LAUNCHES && loops.count < MOST_LOOPS &&
            !finder.is_taken[marker->path - paths->list.items])
            add_loop(&finder, marker, &loops);
    }
    array_free(&markers);
    free(finder.ordinals);
    free(finder.last_seen);
    free(finder.launches_of);
    free(finder.is_taken);
    return loops;
}

void recorded_loop_free(struct recorded_loop *loop)
{
    array_free(&loop->events);
    array_free(&loop->starts);
    array_free(&loop->launch_paths);
}

size_t loop_mean_count(const struct recorded_loop *loop, size_t count)
{
    return (count + loop_iteration_count(loop) / 2) / loop_iteration_count(loop);
}
