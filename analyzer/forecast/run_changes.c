#include "analyzer/forecast/run_changes.h"

#include <string.h>

#include "analyzer/findings/kinds.h"
#include "analyzer/model/calls.h"
#include "analyzer/replay/graphs.h"
#include "analyzer/replay/pinning.h"
#include "costs.h"
#include "support/memory.h"

enum {
    LEAST_REPEATS = 3,
    LEAST_WAITS = 16,
    LONGEST_GATHERED_WORK = 4, // in launches, for the mean kernel of a run
    // A staged copy takes this much longer than a pinned one, as the host's part does not all overlap.
    STAGING_SURCHARGE_PERCENT = 40,
    LEAST_STAGED_TOTAL_BYTES = 32 << 20, // to pay for the pinned buffer
};

struct survey {
    const struct analysis *analysis;
    const struct recording *recording;
    unsigned fixes;
    change_list *changes;
    uint8_t *fixes_by_event;
    bool *is_exposed; // for each event: earlier work, not yet waited for, can reach the host
};

static bool kernels_may_reach_host(const struct recording *recording, const struct event *event)
{
    for (size_t i = 0; i < event->touch_count; i++) {
        const struct touch *touch = event_touch(recording, event, i);
        if ((event->operation == OP_LAUNCH || touch->flags & TOUCH_PUBLISHED) &&
            touch_is_host_visible(recording, touch))
            return true;
    }
    return event->flags & EVENT_PRINTED ||
           event_process_flags(recording, event) & PROCESS_MANAGED_VARIABLES ||
           (event->operation == OP_ALLOCATE &&
            recording->allocations.items[event->object].kind == MEMORY_REGISTERED);
}

static bool is_exposed_work(const struct recording *recording, const struct event *event, bool has_escaped)
{
    switch (event->operation) {
    case OP_LAUNCH:
        return has_escaped;
    case OP_COPY:
        return !(event->flags & EVENT_BLOCKING) && copy_host_side(recording, event) &&
               (copy_direction(recording, event) != DIRECTION_UPLOAD || !copy_is_pageable(recording, event));
    default:
        return event->operation == OP_GRAPH_LAUNCH || event->operation == OP_HOST_FUNCTION;
    }
}

// Returns for each event whether the library could skip no wait there.
static bool *find_exposure(const struct recording *recording)
{
    bool *is_exposed = allocate(recording->events.count, sizeof *is_exposed);
    bool has_escaped = false;
    bool is_pending = false;
    for (uint32_t i = 0; i < recording->events.count; i++) {
        const struct event *event = &recording->events.items[i];
        is_exposed[i] = is_pending;
        has_escaped |= event_is_call(event) && kernels_may_reach_host(recording, event);
        is_pending &= event_awaited_work(recording, event) == AWAITS_NOTHING;
        is_pending |= is_exposed_work(recording, event, has_escaped);
        if (event_ends_process(recording, i))
            has_escaped = is_pending = false;
    }
    return is_exposed;
}

static bool can_skip_wait(const struct survey *survey, uint32_t event)
{
    return survey->fixes & FIX_WAITS && !survey->is_exposed[event] &&
           analysis_wait(survey->analysis, event)->state != VERDICT_NEEDED;
}

static uint32_t free_of_keepable(const struct survey *survey, uint32_t index)
{
    const struct event *event = analysis_event(survey->analysis, index);
    const struct allocation *allocation = &survey->recording->allocations.items[event->object];
    bool is_keepable =
        allocation->kind == MEMORY_DEVICE || allocation->kind == MEMORY_PINNED ||
        (allocation->kind == MEMORY_MANAGED && allocation->bytes <= LARGEST_KEPT_MANAGED_BYTES);
    if (event->object == 0 || !event_took_effect(event) || event->flags & EVENT_STREAM_ORDERED ||
        !is_keepable)
        return NO_EVENT;
    uint32_t freed = survey->analysis->lifetimes[event->object].freed;
    return freed != NO_EVENT && analysis_event(survey->analysis, freed)->operation == OP_FREE ? freed
                                                                                              : NO_EVENT;
}

// A free that keeps its memory clears it, and records an event.
static void reuse_memory(struct survey *survey, const struct call_path *path)
{
    size_t reuse_count = 0;
    uint32_t first_free = NO_EVENT;
    for (size_t i = 0; i < path->count; i++) {
        uint32_t freed = free_of_keepable(survey, path->events[i]);
        reuse_count += freed != NO_EVENT && first_free < path->events[i];
        first_free = LESSER(first_free, freed);
    }
    for (size_t i = 0; reuse_count >= LEAST_REPEATS && i < path->count; i++) {
        uint32_t freed = free_of_keepable(survey, path->events[i]);
        if (freed == NO_EVENT)
            continue;
        survey->fixes_by_event[path->events[i]] |= FIX_ALLOCATIONS;
        if (first_free < path->events[i])
            array_push(survey->changes, (struct change){path->events[i], CHANGE_DROP});
        array_push(survey->changes,
                   (struct change){freed, CHANGE_OWN | (can_skip_wait(survey, freed) ? CHANGE_NO_WAIT : 0),
                                   .own_ns = 2 * survey->analysis->timing.launch_ns});
    }
}

static void skip_waits(struct survey *survey, const struct call_path *path)
{
    size_t skipped_count = 0;
    for (size_t i = 0; i < path->count; i++)
        skipped_count += can_skip_wait(survey, path->events[i]);
    if (path->count < LEAST_WAITS || skipped_count * TYPICAL_ONE_IN < path->count)
        return;
    for (size_t i = 0; i < path->count; i++) {
        survey->fixes_by_event[path->events[i]] |= FIX_WAITS;
        if (can_skip_wait(survey, path->events[i]))
            array_push(survey->changes, (struct change){path->events[i], CHANGE_OWN | CHANGE_NO_WAIT,
                                                        .own_ns = survey->analysis->timing.idle_wait_ns});
    }
}

static bool can_be_staged(const struct recording *recording, const struct event *event)
{
    return event_took_effect(event) && copy_is_pageable(recording, event) &&
           event_bytes(recording, event) >= LEAST_STAGED_BYTES && event->touch_count == 2 &&
           !(event_touch_flags(recording, event) & TOUCH_SPARSE);
}

static void stage_copy(struct survey *survey, uint32_t index)
{
    const struct event *event = analysis_event(survey->analysis, index);
    const struct recording *recording = survey->recording;
    int64_t pinned_ns =
        pinned_transfer_ns(recording, copy_direction(recording, event), event_bytes(recording, event));
    int64_t staged_ns = pinned_ns + pinned_ns * STAGING_SURCHARGE_PERCENT / 100 +
                        2 * calibrated_ns(recording, COST_COPY_TRIP, 1, 0);
    survey->fixes_by_event[index] |= FIX_COPIES;
    if (pinned_ns >= 0 && staged_ns < analysis_timing(survey->analysis, index).own_ns)
        array_push(survey->changes, (struct change){index, CHANGE_OWN | CHANGE_WORK, .own_ns = staged_ns,
                                                    .work_ns = pinned_ns});
}

static void stage_copies(struct survey *survey)
{
    const struct recording *recording = survey->recording;
    id_array copies = {0};
    uint64_t total_bytes = 0;
    for (uint32_t i = 0; i < recording->events.count; i++) {
        const struct event *event = &recording->events.items[i];
        if (event->operation == OP_COPY && can_be_staged(recording, event) &&
            analysis_path_of(survey->analysis, i)->count >= LEAST_REPEATS) {
            array_push(&copies, i);
            total_bytes += event_bytes(recording, event);
        }
    }
    for (size_t i = 0; total_bytes >= LEAST_STAGED_TOTAL_BYTES && i < copies.count; i++)
        stage_copy(survey, copies.items[i]);
    array_free(&copies);
}

static bool is_small_pageable_copy(const struct recording *recording, const struct event *event)
{
    return event->operation == OP_COPY && event_took_effect(event) && event->touch_count == 2 &&
           copy_is_pageable(recording, event) && event_bytes(recording, event) < LEAST_STAGED_BYTES;
}

// Whether the second needs no bytes of the device's but those that came with the first, which is a download.
static bool is_mirrored(const struct survey *survey, uint32_t first, uint32_t second)
{
    const struct recording *recording = survey->recording;
    const struct event *copy = &recording->events.items[second];
    bool is_upload = copy_direction(recording, copy) == DIRECTION_UPLOAD;
    const struct touch *fetched = event_touch(recording, &recording->events.items[first], 1);
    const struct touch *wanted = event_touch(recording, copy, is_upload ? 0 : 1);
    return fetched->allocation == wanted->allocation &&
           wanted->offset + MIRRORED_NEIGHBOURS_BYTES >= fetched->offset &&
           wanted->offset + wanted->bytes <= fetched->offset + fetched->bytes + MIRRORED_NEIGHBOURS_BYTES &&
           (!is_upload || analysis_copy(survey->analysis, second)->reason == REASON_ROUND_TRIP);
}

static void avoid_small_copies(struct survey *survey)
{
    const struct recording *recording = survey->recording;
    uint32_t first = NO_EVENT;
    for (uint32_t i = 0; i < recording->events.count; i++) {
        const struct event *event = &recording->events.items[i];
        bool is_small = is_small_pageable_copy(recording, event);
        if (is_small && first != NO_EVENT && is_mirrored(survey, first, i) &&
            analysis_path_of(survey->analysis, i)->count >= LEAST_WAITS) {
            survey->fixes_by_event[first] |= FIX_COPIES;
            survey->fixes_by_event[i] |= FIX_COPIES;
            array_push(survey->changes, (struct change){i, CHANGE_DROP});
        } else if (event_is_stream_operation(event) || event->operation == OP_FREE ||
                   event->operation == OP_EXIT) {
            first = is_small && copy_direction(recording, event) == DIRECTION_DOWNLOAD ? i : NO_EVENT;
        }
    }
}

struct launch_run {
    struct graph_builder builder;
    uint32_t launches[LAUNCHES_IN_A_GRAPH];
    size_t length;
    int64_t work_ns;
    int64_t pause_ns;   // since its last launch
    struct map credits; // the launches so far in runs with each first call and length
};

static void end_launch_run(struct survey *survey, struct launch_run *run)
{
    size_t length = run->length;
    bool is_short =
        run->work_ns < (int64_t)length * LONGEST_GATHERED_WORK * survey->analysis->timing.launch_ns;
    run->length = 0;
    run->work_ns = 0;
    if (length < LEAST_LAUNCHES_IN_A_GRAPH || !is_short)
        return;
    uint32_t stack =
        length < LAUNCHES_IN_A_GRAPH ? analysis_event(survey->analysis, run->launches[0])->stack : 0;
    uint64_t key = hash_pair(stack, length);
    uint32_t credit = map_get(&run->credits, key);
    map_put(&run->credits, key, credit + (uint32_t)length);
    for (size_t i = 0; credit >= LAUNCHES_BEFORE_GRAPHS && i < length; i++) {
        survey->fixes_by_event[run->launches[i]] |= FIX_GRAPHS;
        graph_add(&run->builder, run->launches[i]);
    }
    graph_end(&run->builder);
}

static bool is_plain_launch(const struct recording *recording, const struct event *event)
{
    const char *name = recording->names.items[event->driver_name];
    return event->operation == OP_LAUNCH && event_took_effect(event) && !strstr(name, "Ex") &&
           !strstr(name, "Cooperative");
}

static bool continues_run(const struct survey *survey, const struct launch_run *run, uint32_t index)
{
    return run->length > 0 && run->length < LAUNCHES_IN_A_GRAPH &&
           analysis_event(survey->analysis, run->launches[0])->stream ==
               analysis_event(survey->analysis, index)->stream &&
           run->pause_ns <= GREATER(LONGEST_PAUSE_IN_A_RUN_NS, survey->analysis->timing.launch_ns);
}

static void gather_launches(struct survey *survey)
{
    const struct recording *recording = survey->recording;
    uint16_t *flags = change_flags_by_event(recording, survey->changes);
    struct launch_run run = {{&survey->analysis->timing, flags, survey->changes, .use = GRAPH_CAPTURED}};
    for (uint32_t i = 0; i < recording->events.count; i++) {
        const struct event *event = &recording->events.items[i];
        if (!event_is_call(event))
            continue;
        run.pause_ns += analysis_timing(survey->analysis, i).gap_ns;
        if (flags[i] == 0 && graph_ignores(&run.builder, i))
            continue;
        bool suits =
            is_plain_launch(recording, event) && !survey->is_exposed[i] && graph_can_hold(&run.builder, i);
        if (!suits || !continues_run(survey, &run, i))
            end_launch_run(survey, &run);
        if (suits) {
            run.launches[run.length++] = i;
            run.pause_ns = 0;
            run.work_ns += work_span_ns(recording, event);
        }
    }
    end_launch_run(survey, &run);
    map_free(&run.credits);
    free(flags);
}

// The library waits only for the streams whose work can reach the host.
static void narrow_waits(struct survey *survey)
{
    array_each (finding, &survey->analysis->findings) {
        if (!kind_matches(finding->detector->kind, "sync.wide") || finding->path->operation != OP_DEVICE_WAIT)
            continue;
        array_each (change, &finding->changes) {
            uint32_t needed = analysis_wait(survey->analysis, change->event)->needed_work;
            if (!(change->flags & CHANGE_NARROW) || needed >= survey->recording->events.count ||
                analysis_event(survey->analysis, needed)->operation != OP_COPY)
                continue;
            survey->fixes_by_event[change->event] |= FIX_WAITS;
            array_push(survey->changes, *change);
        }
    }
}

// Such calls stop the library.
static bool allows_fixes(const struct recording *recording)
{
    array_each (event, &recording->events) {
        if (event->operation == OP_SHARE || event->operation == OP_STREAM_HOLD ||
            event->operation == OP_STREAM_SIGNAL)
            return false;
    }
    return !recording_has_several_contexts(recording);
}

uint8_t *run_changes_find(const struct analysis *analysis, unsigned fixes, change_list *changes)
{
    const struct recording *recording = analysis->recording;
    uint8_t *fixes_by_event = allocate(recording->events.count, sizeof *fixes_by_event);
    if (!allows_fixes(recording))
        return fixes_by_event;
    struct survey survey = {analysis, recording, fixes, changes, fixes_by_event, find_exposure(recording)};
    array_each (path, &analysis->paths.list) {
        if (path->is_intended)
            continue;
        if (fixes & FIX_ALLOCATIONS && path->operation == OP_ALLOCATE)
            reuse_memory(&survey, path);
        if (path->operation == OP_DEVICE_WAIT || path->operation == OP_STREAM_WAIT)
            skip_waits(&survey, path);
    }
    if (fixes & FIX_WAITS)
        narrow_waits(&survey);
    if (fixes & FIX_COPIES) {
        stage_copies(&survey);
        avoid_small_copies(&survey);
    }
    if (fixes & FIX_GRAPHS)
        gather_launches(&survey);
    free(survey.is_exposed);
    return fixes_by_event;
}
