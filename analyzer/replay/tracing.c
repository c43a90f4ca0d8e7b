#include "analyzer/replay/tracing.h"

#include "analyzer/model/calls.h"
#include "costs.h"
#include "support/median.h"
#include "support/text.h"

int64_t calibrated_ns(const struct recording *recording, const char *cost, uint64_t units,
                      int64_t fallback_ns)
{
    const double longest_ns = 1e12;
    array_each (entry, &recording->costs) {
        if (same_string(entry->name, cost))
            return (int64_t)LESSER((double)entry->picoseconds * (double)units / 1000, longest_ns);
    }
    return fallback_ns;
}

// The collector's clock starts only once CUPTI has called it. So where one call follows right on another, the
// time between the two is CUPTI's. A program may have no such calls, and then loses as much as the collector
// takes for a typical call, at most.
static int64_t callback_dispatch_ns(const struct recording *recording)
{
    const size_t most_samples = 1 << 16;
    const size_t shortest_one_in = 10;
    ARRAY(int64_t) gaps = {0};
    ARRAY(int64_t) overheads = {0};
    size_t stride = recording->events.count / most_samples | 1;
    for (size_t i = 1; i < recording->events.count; i += stride) {
        const struct event *event = &recording->events.items[i];
        if (event[-1].thread != event->thread || !event_is_call(event - 1) || !event_is_call(event))
            continue;
        array_push(&gaps, (int64_t)event->start_ns - (int64_t)event_end_ns(event - 1) - event->overhead_ns);
        array_push(&overheads, event->overhead_ns);
    }
    int64_t dispatch_ns = 0;
    if (gaps.count > 0) {
        int64_t short_gap_ns = value_of_rank(gaps.items, gaps.count, gaps.count / shortest_one_in);
        int64_t overhead_ns = median_of(overheads.items, overheads.count);
        dispatch_ns = GREATER(LESSER(short_gap_ns, overhead_ns), 0);
    }
    array_free(&gaps);
    array_free(&overheads);
    return dispatch_ns;
}

// Where timing pauses, the next call from a line is as much quicker than the last as timing costs.
static int64_t timing_cost_ns(const struct recording *recording, enum operation operation,
                              int64_t fallback_ns)
{
    const size_t most_looked_at = 1 << 20;
    const size_t fewest_samples = 16;
    ARRAY(int64_t) savings = {0};
    int64_t *timed_ns = allocate(recording->stacks.count, sizeof *timed_ns);
    for (size_t i = 0; i < LESSER(recording->events.count, most_looked_at); i++) {
        const struct event *event = &recording->events.items[i];
        if (event->operation != operation || event->work_count == 0)
            continue;
        bool is_untimed = event_work_is_estimated(event);
        if (is_untimed && timed_ns[event->stack] != 0)
            array_push(&savings, timed_ns[event->stack] - (int64_t)event->duration_ns);
        timed_ns[event->stack] = is_untimed ? 0 : (int64_t)event->duration_ns;
    }
    int64_t cost_ns = savings.count >= fewest_samples ? median_of(savings.items, savings.count) : fallback_ns;
    array_free(&savings);
    free(timed_ns);
    return GREATER(cost_ns, 0);
}

// The calibration is of timing and callbacks together. An untimed call has only the callbacks.
static void split_off_timing(const struct recording *recording, enum operation operation,
                             struct tracing_costs *costs)
{
    int64_t timing_ns = timing_cost_ns(recording, operation, costs->in_call_ns[operation]);
    costs->in_call_ns[operation] = GREATER(costs->in_call_ns[operation], timing_ns);
    costs->in_untimed_call_ns[operation] = costs->in_call_ns[operation] - timing_ns;
}

struct tracing_costs tracing_costs_find(const struct recording *recording)
{
    struct tracing_costs costs = {0};
    int64_t *in_call_ns = costs.in_call_ns;
    in_call_ns[OP_LAUNCH] = calibrated_ns(recording, COST_TRACED_LAUNCH, 1, 0);
    in_call_ns[OP_COPY] = calibrated_ns(recording, COST_TRACED_COPY, 1, 0);
    in_call_ns[OP_MEMSET] = calibrated_ns(recording, COST_TRACED_MEMSET, 1, in_call_ns[OP_COPY]);
    in_call_ns[OP_ALLOCATE] = calibrated_ns(recording, COST_TRACED_ALLOCATION, 1, 0) / 2;
    in_call_ns[OP_FREE] = in_call_ns[OP_ALLOCATE];
    int64_t trip_ns = calibrated_ns(recording, COST_TRACED_WAIT_TRIP, 1, 0);
    in_call_ns[OP_DEVICE_WAIT] = GREATER(trip_ns - in_call_ns[OP_LAUNCH], 0);
    in_call_ns[OP_STREAM_WAIT] = in_call_ns[OP_DEVICE_WAIT];
    split_off_timing(recording, OP_LAUNCH, &costs);
    split_off_timing(recording, OP_COPY, &costs);
    split_off_timing(recording, OP_MEMSET, &costs);

    int64_t dispatch_ns = callback_dispatch_ns(recording);
    for (unsigned operation = 0; operation < OP_COUNT; operation++)
        costs.before_call_ns[operation] =
            event_is_call(&(struct event){.operation = operation}) * dispatch_ns;
    costs.before_call_ns[OP_HOST_ACCESS] = calibrated_ns(recording, COST_GUARD_FAULT, 1, 0);
    // Like a small copy, the kernel spends that time on the way to the GPU and back.
    costs.hashing_ns = GREATER(
        calibrated_ns(recording, COST_COPY_TRIP, 1, 0) - calibrated_ns(recording, COST_COPY_CALL, 1, 0), 0);
    return costs;
}

// A __constant__ variable is compared on the host, and the recording does not tell it from other symbols.
bool tracing_hashed_destination(const struct recording *recording, const struct event *event)
{
    return event->flags & EVENT_CONTENT_SAME && copy_direction(recording, event) == DIRECTION_UPLOAD &&
           recording->allocations.items[event_touch(recording, event, 0)->allocation].kind == MEMORY_DEVICE;
}

set_up_spans tracing_set_up_spans(const struct recording *recording)
{
    set_up_spans spans = {0};
    array_each (span, &recording->spans) {
        if (span->kind == SPAN_COLLECTOR)
            array_push(&spans, *span);
    }
    return spans;
}

static size_t first_span_from(const set_up_spans *spans, uint64_t start_ns)
{
    size_t low = 0;
    for (size_t high = spans->count; low < high;) {
        size_t middle = low + (high - low) / 2;
        if (spans->items[middle].start_ns < start_ns)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

// Spans may lie inside each other.
int64_t tracing_set_up_ns(const set_up_spans *spans, const struct event *event)
{
    const size_t most_looked_at = 1024;
    uint64_t total_ns = 0;
    uint64_t counted_until_ns = event->start_ns;
    size_t first = first_span_from(spans, event->start_ns);
    size_t end = LESSER(spans->count, first + most_looked_at);
    for (size_t i = first; i < end && spans->items[i].start_ns < event_end_ns(event); i++) {
        const struct span *span = &spans->items[i];
        uint64_t end_ns = LESSER(span_end_ns(span), event_end_ns(event));
        if (span->thread != event->thread || end_ns <= counted_until_ns)
            continue;
        total_ns += end_ns - GREATER(span->start_ns, counted_until_ns);
        counted_until_ns = end_ns;
    }
    return (int64_t)total_ns;
}
