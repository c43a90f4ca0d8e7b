#include "analyzer/questions/time_split.h"

#include "analyzer/model/calls.h"
#include "support/progress.h"
#include "support/range_map.h"

// In the maps of time below, a part's value is one more than its number.
enum {
    PART_COLLECTOR = PART_COUNT
};

struct thread_maps {
    struct range_map invocations; // counted from 1
    struct range_map spans;       // they take their time from the calls and the host work around them
    struct range_map own_work;    // of the invocation that the thread is in
    uint32_t current;
};

struct splitting {
    const struct analysis *analysis;
    struct thread_maps *threads;
    struct time_split *splits;
    range_array found;
};

static const struct {
    const char *title;
    const char *key;
} part_names[PART_COUNT] = {
    {"context creation", "context_ns"}, {"module loading and JIT", "modules_ns"},
    {"allocation", "allocation_ns"},    {"copies", "copies_ns"},
    {"kernels", "kernels_ns"},          {"waits", "waits_ns"},
    {"host work", "host_ns"},
};

const char *time_part_title(enum time_part part)
{
    return part_names[part].title;
}

const char *time_part_key(enum time_part part)
{
    return part_names[part].key;
}

static enum time_part part_of_call(const struct event *event)
{
    switch (event->operation) {
    case OP_CONTEXT_CREATE:
    case OP_CONTEXT_DESTROY:
    case OP_STREAM_CREATE:
    case OP_STREAM_DESTROY:
    case OP_EVENT_CREATE:
    case OP_EVENT_DESTROY:
        return PART_CONTEXT;
    case OP_MODULE_LOAD:
    case OP_MODULE_UNLOAD:
    case OP_SYMBOL:
        return PART_CODE;
    case OP_ALLOCATE:
    case OP_FREE:
        return PART_ALLOCATION;
    case OP_COPY:
    case OP_MEMSET:
        return PART_COPIES;
    case OP_LAUNCH:
    case OP_GRAPH_LAUNCH:
        return PART_KERNELS;
    default:
        return event_is_explicit_wait(event) ? PART_WAITS : PART_HOST;
    }
}

static void map_spans(struct splitting *splitting, enum span_kind kind, unsigned part)
{
    array_each (span, &splitting->analysis->recording->spans) {
        if (span->kind == kind)
            range_map_set(&splitting->threads[span->thread].spans,
                          (struct range){span->start_ns, span_end_ns(span), part + 1});
    }
}

// Moves time from the host's work to a part.
static void charge(struct time_split *split, unsigned part, int64_t time_ns)
{
    split->parts_ns[PART_HOST] -= time_ns;
    if (part != PART_COLLECTOR)
        split->parts_ns[part] += time_ns;
}

// Returns how much of the stretch the map covers, and charges that to `split` unless it is NULL.
static int64_t charge_mapped(struct splitting *splitting, struct time_split *split,
                             const struct range_map *map, uint64_t start_ns, uint64_t end_ns)
{
    int64_t covered_ns = 0;
    range_map_find(map, start_ns, end_ns, &splitting->found);
    array_each (piece, &splitting->found) {
        covered_ns += (int64_t)(piece->end - piece->start);
        if (split)
            charge(split, piece->value - 1, (int64_t)(piece->end - piece->start));
    }
    return covered_ns;
}

static void note_set_up(struct splitting *splitting, struct time_split *split, uint32_t index,
                        int64_t set_up_ns)
{
    array_each (piece, &splitting->found)
        set_up_ns += piece->value - 1 == PART_CODE ? (int64_t)(piece->end - piece->start) : 0;
    if (set_up_ns <= split->costliest_set_up_ns)
        return;
    split->costliest_set_up = index;
    split->costliest_set_up_ns = set_up_ns;
}

static void charge_call(struct splitting *splitting, struct time_split *split, uint32_t index)
{
    const struct recording *recording = splitting->analysis->recording;
    const struct event *event = &recording->events.items[index];
    struct thread_maps *maps = &splitting->threads[event->thread];
    int64_t blocked_ns = analysis_timing(splitting->analysis, index).blocked_ns;
    uint64_t unblocked_ns = event->start_ns + (uint64_t)blocked_ns;
    if (blocked_ns > 0) // no later call can wait for work that has ended
        range_map_set(&maps->own_work, (struct range){0, event->start_ns, 0});
    charge(split, PART_WAITS,
           blocked_ns - charge_mapped(splitting, split, &maps->own_work, event->start_ns, unblocked_ns));

    enum time_part part = part_of_call(event);
    int64_t own_ns = (int64_t)event->duration_ns - blocked_ns -
                     charge_mapped(splitting, NULL, &maps->spans, unblocked_ns, event_end_ns(event));
    charge(split, part, own_ns);
    note_set_up(splitting, split, index, part <= PART_CODE ? own_ns : 0);
    if (part == PART_ALLOCATION && event->object != 0)
        array_push(&split->allocation_calls, index);
    for (size_t i = 0; i < event->work_count; i++) {
        const struct work *work = &recording->works.items[event->first_work + i];
        range_map_set(&maps->own_work,
                      (struct range){work->start_ns, work->start_ns + work->duration_ns,
                                     1 + (work->kind == WORK_KERNEL ? PART_KERNELS : PART_COPIES)});
    }
}

static void charge_event(struct splitting *splitting, const struct invocations *invocations, uint32_t index)
{
    const struct event *event = analysis_event(splitting->analysis, index);
    struct thread_maps *maps = &splitting->threads[event->thread];
    uint32_t number = range_map_get(&maps->invocations, event->start_ns);
    if (number != maps->current)
        range_map_free(&maps->own_work);
    maps->current = number;
    if (number == 0)
        return;
    struct time_split *split = &splitting->splits[number - 1];
    uint64_t since_start_ns = event->start_ns - invocations->list.items[number - 1].start_ns;
    charge(split, PART_COLLECTOR, (int64_t)LESSER(event->overhead_ns, since_start_ns));
    charge_call(splitting, split, index);
}

struct time_split *time_splits_make(const struct analysis *analysis, const struct invocations *invocations)
{
    const struct recording *recording = analysis->recording;
    struct splitting splitting = {analysis, allocate(recording->threads.count, sizeof *splitting.threads),
                                  allocate(invocations->list.count, sizeof *splitting.splits)};
    map_spans(&splitting, SPAN_DRIVER_START, PART_CONTEXT);
    map_spans(&splitting, SPAN_CODE_LOAD, PART_CODE);
    map_spans(&splitting, SPAN_JIT, PART_CODE);
    map_spans(&splitting, SPAN_COLLECTOR, PART_COLLECTOR);
    for (uint32_t i = 0; i < invocations->list.count; i++) {
        const struct invocation *invocation = &invocations->list.items[i];
        struct thread_maps *maps = &splitting.threads[invocation->thread];
        struct time_split *split = &splitting.splits[i];
        split->costliest_set_up = NO_EVENT;
        split->parts_ns[PART_HOST] = (int64_t)(invocation->end_ns - invocation->start_ns);
        range_map_set(&maps->invocations, (struct range){invocation->start_ns, invocation->end_ns, i + 1});
        charge_mapped(&splitting, split, &maps->spans, invocation->start_ns, invocation->end_ns);
    }
    for (uint32_t i = 0; i < recording->events.count; i++) {
        progress_step("splitting each call's time", i, recording->events.count);
        charge_event(&splitting, invocations, i);
    }
    for (size_t i = 0; i < invocations->list.count; i++)
        splitting.splits[i].parts_ns[PART_HOST] = GREATER(splitting.splits[i].parts_ns[PART_HOST], 0);
    for (size_t i = 0; i < recording->threads.count; i++) {
        range_map_free(&splitting.threads[i].invocations);
        range_map_free(&splitting.threads[i].spans);
        range_map_free(&splitting.threads[i].own_work);
    }
    free(splitting.threads);
    array_free(&splitting.found);
    return splitting.splits;
}

void time_splits_free(struct time_split *splits, size_t count)
{
    for (size_t i = 0; i < count; i++)
        array_free(&splits[i].allocation_calls);
    free(splits);
}
