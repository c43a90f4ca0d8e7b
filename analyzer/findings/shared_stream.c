#include "analyzer/findings/shared_stream.h"

#include <string.h>

#include "analyzer/model/calls.h"
#include "analyzer/model/places.h"
#include "support/median.h"

enum {
    CLOCK_SKEW_NS = 10000,
    QUEUED_ONE_IN = 50, // threads that a lock keeps apart never queue, whatever their stream
};

// The latest end of the work in a legacy stream, and the latest by any thread but that one's.
struct queue_tail {
    uint32_t thread;
    int64_t end_ns;
    int64_t others_end_ns;
};

struct event_span {
    uint32_t first;
    uint32_t last;
};

static bool can_move(const struct recording *recording, const struct event *event)
{
    bool is_of_kind = event->operation == OP_LAUNCH || event->operation == OP_COPY ||
                      event->operation == OP_MEMSET || event->operation == OP_STREAM_WAIT ||
                      event->operation == OP_DEVICE_WAIT;
    return is_of_kind && event_took_effect(event) && event_uses_legacy_stream(recording, event);
}

static bool is_users_own(struct analysis *analysis, const struct call_path *path)
{
    return !path->is_intended && analysis_site_key(analysis, path->stack) != 0 &&
           !stack_is_pythons(analysis->recording, path->stack) &&
           !stack_library_call(&analysis->arena, analysis->recording, path->stack);
}

// A call's time includes that for which other threads kept it out of the stream.
static int64_t typical_own_ns(const struct analysis *analysis, const struct call_path *path)
{
    int64_t *times_ns = allocate(path->count, sizeof *times_ns);
    for (size_t i = 0; i < path->count; i++)
        times_ns[i] = analysis_timing(analysis, path->events[i]).own_ns;
    int64_t median_ns = median_of(times_ns, path->count);
    free(times_ns);
    return median_ns;
}

static void add_changes_of_path(const struct analysis *analysis, const struct call_path *path,
                                change_list *changes)
{
    const struct recording *recording = analysis->recording;
    int64_t typical_ns = typical_own_ns(analysis, path);
    for (size_t i = 0; i < path->count; i++) {
        const struct event *event = analysis_event(analysis, path->events[i]);
        if (!can_move(recording, event))
            continue;
        int64_t transfer_ns = event->operation == OP_COPY ? work_span_ns(recording, event) : 0;
        struct change change = {path->events[i], CHANGE_OWN_STREAM, .own_ns = typical_ns + transfer_ns};
        if (i > 0 && change.own_ns < analysis_timing(analysis, path->events[i]).own_ns)
            change.flags |= CHANGE_OWN;
        if (event_waits_in_own_stream(recording, event))
            change.flags |= CHANGE_BLOCK;
        array_push(changes, change);
    }
}

void shared_stream_add_changes(const struct analysis *analysis, const enum path_fate *fates,
                               change_list *changes)
{
    for (size_t i = 0; i < analysis->paths.list.count; i++) {
        if (fates[i] == PATH_MOVES)
            add_changes_of_path(analysis, &analysis->paths.list.items[i], changes);
    }
}

// Returns whether it was given while another thread's work was still in the stream.
static bool join_queue(struct queue_tail *tail, const struct recording *recording, const struct event *event)
{
    if (tail->thread != event->thread)
        *tail = (struct queue_tail){event->thread, tail->end_ns, tail->end_ns};
    tail->end_ns = GREATER(tail->end_ns, work_end_ns(recording, event));
    return tail->others_end_ns > (int64_t)event->start_ns + CLOCK_SKEW_NS;
}

static void count_queued_work(const struct recording *recording, struct shared_stream *shared)
{
    struct queue_tail *tails = allocate(recording->streams.count, sizeof *tails);
    array_each (event, &recording->events) {
        if (event->work_count == 0 || !can_move(recording, event))
            continue;
        shared->work_count++;
        shared->queued_count += join_queue(&tails[event->stream], recording, event);
    }
    free(tails);
}

static uint64_t line_key(const struct analysis *analysis, const struct call_path *path)
{
    return hash_pair(analysis_site_key(analysis, path->stack), path->operation);
}

// Adds the lines of all threads but the main one, and returns the events from their first to their last. A
// wait by a thread that has given no work is not for its own.
static struct event_span add_workers_lines(const struct analysis *analysis, struct map *lines)
{
    const struct recording *recording = analysis->recording;
    bool *has_given_work = allocate(recording->threads.count, sizeof *has_given_work);
    struct event_span span = {NO_EVENT, 0};
    for (uint32_t i = 0; i < recording->events.count; i++) {
        const struct event *event = analysis_event(analysis, i);
        if (!can_move(recording, event) || event_is_on_main_thread(recording, event))
            continue;
        has_given_work[event->thread] |= event_is_stream_operation(event);
        if (has_given_work[event->thread])
            map_put(lines, line_key(analysis, analysis_path_of(analysis, i)), 1);
        span = (struct event_span){LESSER(span.first, i), i};
    }
    free(has_given_work);
    return span;
}

// An edit changes a line for all who reach it. The main thread's own lines move only if it is to count as one
// of the workers, and then only those that it runs between the others' first and last calls.
static void choose_paths(struct analysis *analysis, bool takes_main_thread, enum path_fate *fates)
{
    const struct recording *recording = analysis->recording;
    struct map lines = {0};
    struct event_span span = add_workers_lines(analysis, &lines);
    for (uint32_t i = span.first; takes_main_thread && i < span.last; i++) {
        if (can_move(recording, analysis_event(analysis, i)))
            map_put(&lines, line_key(analysis, analysis_path_of(analysis, i)), 1);
    }
    array_each (path, &analysis->paths.list) {
        if (map_get(&lines, line_key(analysis, path)) && is_users_own(analysis, path))
            fates[path - analysis->paths.list.items] = PATH_MOVES;
    }
    map_free(&lines);
}

// A wait, if there is any.
static const struct call_path *find_lead(const struct analysis *analysis, const enum path_fate *fates)
{
    const struct call_path *lead = NULL;
    int64_t most_ns = -1;
    bool lead_waits = false;
    array_each (path, &analysis->paths.list) {
        if (fates[path - analysis->paths.list.items] != PATH_MOVES)
            continue;
        bool waits =
            event_waits_in_own_stream(analysis->recording, analysis_event(analysis, path->events[0]));
        int64_t total_ns = 0;
        for (size_t i = 0; i < path->count; i++)
            total_ns += analysis_event_weight_ns(analysis, path->events[i]);
        if (waits > lead_waits || (waits == lead_waits && total_ns > most_ns)) {
            lead = path;
            lead_waits = waits;
            most_ns = total_ns;
        }
    }
    return lead;
}

// Takes this choice if it saves clearly more than the best so far, which it returns.
static int64_t try_choice(struct analysis *analysis, bool takes_main_thread, int64_t best_ns,
                          struct shared_stream *shared)
{
    enum path_fate *fates = arena_allocate(&analysis->arena, analysis->paths.list.count, sizeof *fates);
    choose_paths(analysis, takes_main_thread, fates);
    if (shared->fates && memcmp(fates, shared->fates, analysis->paths.list.count * sizeof *fates) == 0)
        return best_ns;
    struct thread_hazards hazards = thread_hazards_find(&analysis->arena, analysis, fates);
    if (hazards.sharing == SHARING_CONFLICT)
        return best_ns;
    change_list changes = {0};
    shared_stream_add_changes(analysis, fates, &changes);
    int64_t saving_ns = analysis_try_changes(analysis, &changes);
    array_free(&changes);
    if (saving_ns < best_ns + best_ns / 4 + analysis->least_saving_ns)
        return best_ns;
    shared->fates = fates;
    shared->hazards = hazards;
    shared->lead = find_lead(analysis, fates);
    return saving_ns;
}

const struct shared_stream *shared_stream_find(struct analysis *analysis)
{
    struct shared_stream *shared = arena_allocate(&analysis->arena, 1, sizeof *shared);
    if (analysis->recording->threads.count > analysis->recording->processes.count)
        count_queued_work(analysis->recording, shared);
    if (shared->queued_count * QUEUED_ONE_IN > shared->work_count)
        try_choice(analysis, true, try_choice(analysis, false, 0, shared), shared);
    return shared;
}
