#include "advisor/rewrites/pool_costs.h"

#include "analyzer/model/places.h"
#include "costs.h"
#include "support/map.h"

enum {
    LEAST_REPEATS = 3,
    POOL_STEP_BYTES = 32 << 20, // a pool grows by this much
};

typedef ARRAY(uint64_t) size_array;

bool path_repeats_device_allocation(const struct analysis *analysis, const struct call_path *path)
{
    size_t freed = 0;
    for (size_t i = 0; path->operation == OP_ALLOCATE && i < path->count && freed < LEAST_REPEATS; i++) {
        const struct event *event = analysis_event(analysis, path->events[i]);
        freed += event->object != 0 && !(event->flags & EVENT_STREAM_ORDERED) &&
                 analysis->recording->allocations.items[event->object].kind == MEMORY_DEVICE &&
                 analysis->lifetimes[event->object].freed != NO_EVENT;
    }
    return freed >= LEAST_REPEATS && stack_site(analysis->recording, path->stack);
}

// The bytes in use just after each of these allocations.
static size_array bytes_in_use(const struct analysis *analysis, const id_array *allocations)
{
    const struct recording *recording = analysis->recording;
    bool *is_in_use = allocate(recording->allocations.count, sizeof *is_in_use);
    size_array sizes = {0};
    uint64_t bytes = 0;
    for (uint32_t index = 0; sizes.count < allocations->count; index++) {
        const struct event *event = analysis_event(analysis, index);
        if (index == allocations->items[sizes.count]) {
            is_in_use[event->object] = true;
            bytes += recording->allocations.items[event->object].bytes;
            array_push(&sizes, bytes);
        } else if (event->operation == OP_FREE && is_in_use[event->object]) {
            is_in_use[event->object] = false;
            bytes -= recording->allocations.items[event->object].bytes;
        }
    }
    free(is_in_use);
    return sizes;
}

static uint64_t line_key(const struct analysis *analysis, const struct call_path *path)
{
    const struct frame *site = stack_site(analysis->recording, path->stack);
    return site ? hash_pair(site->file, site->line) : 0;
}

static id_array allocations_on_repeating_lines(const struct analysis *analysis)
{
    struct map lines = {0};
    id_array events = {0};
    array_each (path, &analysis->paths.list) {
        if (path_repeats_device_allocation(analysis, path))
            map_put(&lines, line_key(analysis, path), 1);
    }
    for (uint32_t index = 0; index < analysis->recording->events.count; index++) {
        if (analysis_event(analysis, index)->operation == OP_ALLOCATE &&
            map_get(&lines, line_key(analysis, analysis_path_of(analysis, index))))
            array_push(&events, index);
    }
    map_free(&lines);
    return events;
}

static int compare_sizes(const void *left, const void *right)
{
    return COMPARE(*(const uint64_t *)left, *(const uint64_t *)right);
}

static uint64_t in_pool_steps(uint64_t bytes)
{
    return (bytes / POOL_STEP_BYTES + 1) * POOL_STEP_BYTES;
}

// Half as much again leaves room for gaps between the buffers.
uint64_t pool_threshold_bytes(const struct analysis *analysis)
{
    id_array events = allocations_on_repeating_lines(analysis);
    size_array sizes = bytes_in_use(analysis, &events);
    array_sort(&sizes, compare_sizes);
    uint64_t usual = sizes.count > 0 ? sizes.items[sizes.count - 1 - sizes.count / 20] : 0;
    array_free(&sizes);
    array_free(&events);
    return in_pool_steps(usual + usual / 2);
}

static uint32_t legacy_stream_of(const struct recording *recording, uint32_t context)
{
    for (uint32_t stream = 1; stream < recording->streams.count; stream++) {
        if (recording->streams.items[stream].kind == STREAM_LEGACY &&
            recording->streams.items[stream].context == context)
            return stream;
    }
    return 0;
}

void predict_pool(const struct analysis *analysis, const id_array *allocations, uint64_t threshold,
                  bool waits, change_list *changes)
{
    const struct recording *recording = analysis->recording;
    size_array sizes = bytes_in_use(analysis, allocations);
    uint64_t held = 0;
    for (size_t i = 0; i < allocations->count && i < sizes.count; i++) {
        uint32_t index = allocations->items[i];
        struct change change = {index, CHANGE_OWN, .own_ns = calibrated_ns(recording, COST_POOL_CALLS, 1, 0)};
        change.stream = legacy_stream_of(recording, analysis_event(analysis, index)->context);
        change.flags |= waits && change.stream != 0 ? CHANGE_BLOCK | CHANGE_NARROW : 0;
        change.own_ns += waits ? analysis->timing.idle_wait_ns : 0;
        if (sizes.items[i] > held)
            change.own_ns += analysis_timing(analysis, index).own_ns +
                             calibrated_ns(recording, i == 0 ? COST_POOL_START : COST_POOL_GROWTH, 1, 0);
        held = LESSER(GREATER(held, in_pool_steps(sizes.items[i])), threshold);
        array_push(changes, change);
    }
    array_free(&sizes);
}
