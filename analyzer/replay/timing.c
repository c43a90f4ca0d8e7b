#include "analyzer/replay/timing.h"

#include "analyzer/model/calls.h"
#include "analyzer/replay/gpu_clock.h"
#include "costs.h"
#include "support/median.h"
#include "support/progress.h"
#include "support/text.h"

enum {
    CLOCK_SKEW_NS = 10000, // the GPU's times are converted to the host's clock with about this error
    USUAL_QUEUE_DEPTH = 1024,
    LEAST_CALLS_IN_A_TURN = 4,
    LONGEST_START_DELAY_NS = 50000,  // a longer one is a wait for room on the GPU
    LONGEST_TYPICAL_NS = 1000000000, // a replay may add it for each event
};

typedef ARRAY(int64_t) samples;

struct thread_history {
    uint32_t last_event; // counted from 1
    uint32_t final_event;
};

struct measurement {
    const struct recording *recording;
    struct timing *timing;
    struct gpu_clock clock;
    struct thread_history *threads;
    uint32_t turn_start; // of the latest run of events on one thread
    bool has_context;
    struct launch_queues queues;
    samples start_delays;
    samples queued_gaps;
    samples launches;
    samples waits;
};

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

// Frees the samples.
static int64_t take_median(samples *values, int64_t fallback)
{
    int64_t median = values->count > 0 ? median_of(values->items, values->count) : fallback;
    array_free(values);
    return LESSER(GREATER(median, 0), LONGEST_TYPICAL_NS);
}

static bool is_unsuccessful_query(const struct recording *recording, uint32_t index)
{
    return index != NO_EVENT && recording->events.items[index].flags & EVENT_NOT_READY &&
           recording->events.items[index].operation != OP_EVENT_TIME;
}

static bool continues_polling(const struct recording *recording, const struct event *event, uint32_t after)
{
    return is_unsuccessful_query(recording, after) && recording->events.items[after].stack == event->stack;
}

static bool is_of_a_waiting_class(const struct recording *recording, const struct event *event,
                                  uint32_t after)
{
    if (!event_took_effect(event))
        return false;
    bool ends_polling = !(event->flags & EVENT_NOT_READY) && continues_polling(recording, event, after);
    return event_awaited_work(recording, event) != AWAITS_NOTHING ||
           (ends_polling && copy_direction(recording, event) == DIRECTION_NONE);
}

// Hand-offs between threads are not recorded. A thread is taken to have waited for another if it starts after
// it, or if that one took a whole turn, or ended, while this one was silent.
static uint32_t predecessor(const struct measurement *measurement, uint32_t index)
{
    const struct recording *recording = measurement->recording;
    uint32_t own = measurement->threads[recording->events.items[index].thread].last_event - 1;
    if (index == 0 || event_ends_process(recording, index - 1) || own == index - 1)
        return own;
    const struct event *other = &recording->events.items[index - 1];
    bool has_ended = measurement->threads[other->thread].final_event == index - 1;
    bool took_a_turn =
        own + 1 == measurement->turn_start && index - measurement->turn_start >= LEAST_CALLS_IN_A_TURN;
    bool was_done = event_end_ns(other) <= recording->events.items[index].start_ns;
    return was_done && (own == NO_EVENT || has_ended || took_a_turn) ? index - 1 : own;
}

static void read_tracing_costs(const struct recording *recording, int64_t tracing_ns[OP_COUNT])
{
    tracing_ns[OP_LAUNCH] = calibrated_ns(recording, COST_TRACED_LAUNCH, 1, 0);
    tracing_ns[OP_COPY] = calibrated_ns(recording, COST_TRACED_COPY, 1, 0);
    int64_t trip_ns = calibrated_ns(recording, COST_TRACED_WAIT_TRIP, 1, 0);
    tracing_ns[OP_DEVICE_WAIT] = GREATER(trip_ns - tracing_ns[OP_LAUNCH], 0);
    tracing_ns[OP_STREAM_WAIT] = tracing_ns[OP_DEVICE_WAIT];
}

static void complete_call(struct timing *timing, uint32_t index, struct unusual_call rest)
{
    bool is_usual = rest.blocked_ns < UNUSUAL_CALL && rest.gap_change_ns == 0 && !rest.is_onlookers;
    timing->measured[index].blocked_ns = is_usual ? (unsigned)rest.blocked_ns : UNUSUAL_CALL;
    if (is_usual)
        return;
    map_put(&timing->unusual_positions, index, (uint32_t)timing->unusual_calls.count);
    array_push(&timing->unusual_calls, rest);
}

static int64_t end_of(const struct recording *recording, uint32_t index)
{
    return index == NO_EVENT ? 0 : (int64_t)event_end_ns(&recording->events.items[index]);
}

// A call that follows nothing in its own process follows what the process does. Returns the change to its
// gap.
static int64_t place_call(const struct recording *recording, const struct placed_process *process,
                          const struct event *event, struct measured_call *call)
{
    if (call->after != NO_EVENT)
        return -process_waiting_ns(process,
                                   (struct period){end_of(recording, call->after), (int64_t)event->start_ns});
    call->after = process->after;
    return end_of(recording, process->after) + process->gap_ns - process->life.start_ns -
           process_waiting_ns(process, (struct period){0, (int64_t)event->start_ns});
}

static void measure_call(struct measurement *measurement, const struct placed_process *process,
                         uint32_t index)
{
    const struct recording *recording = measurement->recording;
    const struct event *event = &recording->events.items[index];
    struct measured_call *call = &measurement->timing->measured[index];
    struct unusual_call rest = {.is_onlookers = process->is_onlooker};
    call->after = predecessor(measurement, index);
    call->continues_polling = continues_polling(recording, event, call->after);
    if (is_of_a_waiting_class(recording, event, call->after)) {
        int64_t awaited_ns = gpu_clock_awaited_ns(&measurement->clock, event);
        call->waits =
            event_is_explicit_wait(event) || awaited_ns <= (int64_t)event_end_ns(event) + CLOCK_SKEW_NS;
        if (call->waits)
            rest.blocked_ns =
                LESSER(GREATER(awaited_ns - (int64_t)event->start_ns, 0), (int64_t)event->duration_ns);
    }
    if (call->after == NO_EVENT || process->waiting_for.count > 0)
        rest.gap_change_ns = place_call(recording, process, event, call);
    complete_call(measurement->timing, index, rest);
}

static void sample_launch(struct measurement *measurement, uint32_t index, int64_t ready_ns)
{
    const struct event *event = &measurement->recording->events.items[index];
    int64_t start_ns = work_start_ns(measurement->recording, event);
    size_t length = launch_queues_length(&measurement->queues, event->stream, (int64_t)event_end_ns(event));
    measurement->timing->queue_depth = GREATER(measurement->timing->queue_depth, length + 1);
    if (length >= LONG_QUEUE)
        measurement->timing->measured[index].is_in_long_queue = true;
    else
        array_push(&measurement->launches, timing_of_call(measurement->timing, index).own_ns);
    launch_queues_add(&measurement->queues, event->stream, work_end_ns(measurement->recording, event));
    if (event_work_is_estimated(event) ||
        start_ns - GREATER(ready_ns, (int64_t)event_end_ns(event)) > LONGEST_START_DELAY_NS)
        return;
    if (ready_ns <= (int64_t)event->start_ns)
        array_push(&measurement->start_delays, start_ns - (int64_t)event_end_ns(event));
    else if (ready_ns > (int64_t)event_end_ns(event) + CLOCK_SKEW_NS)
        array_push(&measurement->queued_gaps, start_ns - ready_ns);
}

static void measure_event(struct measurement *measurement, uint32_t index)
{
    const struct recording *recording = measurement->recording;
    const struct event *event = &recording->events.items[index];
    progress_step("measuring the calls", index, recording->events.count);
    const struct placed_process *process = &measurement->timing->processes[event_process(recording, index)];
    measure_call(measurement, process, index);
    measurement->threads[event->thread].last_event = index + 1;
    if (process->is_onlooker)
        return;
    if (event_is_explicit_wait(event) && measurement->timing->measured[index].waits)
        array_push(&measurement->waits, timing_of_call(measurement->timing, index).own_ns);
    if (event_is_stream_operation(event)) {
        int64_t ready_ns = gpu_clock_ready_ns(&measurement->clock, event->stream);
        if (event->operation == OP_LAUNCH && event->work_count > 0)
            sample_launch(measurement, index, ready_ns);
        gpu_clock_add(&measurement->clock, event, work_end_ns(recording, event));
    }
    if (event->operation == OP_CONTEXT_CREATE && !measurement->has_context)
        measurement->timing->start_up_ns =
            (int64_t)event_end_ns(event) -
            process_waiting_ns(process, (struct period){0, (int64_t)event->start_ns});
    measurement->has_context |= event->operation == OP_CONTEXT_CREATE;
    if (index > 0 && event[-1].thread != event->thread)
        measurement->turn_start = index;
}

// Until the first process begins that is none, if an onlooker came before it.
static int64_t onlookers_time_ns(const struct timing *timing)
{
    bool has_onlooker = false;
    for (size_t i = 0; i < timing->recording->processes.count; i++) {
        if (!timing->processes[i].is_onlooker)
            return has_onlooker ? timing->processes[i].life.start_ns : 0;
        has_onlooker = true;
    }
    return 0;
}

void timing_measure(struct timing *timing, const struct recording *recording)
{
    *timing = (struct timing){recording, allocate(recording->events.count, sizeof *timing->measured)};
    struct measurement measurement = {
        .recording = recording,
        .timing = timing,
        .threads = allocate(recording->threads.count, sizeof *measurement.threads),
    };
    timing->processes = process_order_find(recording);
    timing->queue_depth = USUAL_QUEUE_DEPTH;
    gpu_clock_init(&measurement.clock, recording);
    read_tracing_costs(recording, timing->tracing_ns);
    timing->queue_numbers = queue_numbers_find(recording);
    launch_queues_init(&measurement.queues, timing->queue_numbers);
    for (uint32_t i = 0; i < recording->events.count; i++)
        measurement.threads[recording->events.items[i].thread].final_event = i;
    for (uint32_t i = 0; i < recording->events.count; i++)
        measure_event(&measurement, i);
    if (!measurement.has_context)
        timing->start_up_ns = onlookers_time_ns(timing);

    timing->start_delay_ns = take_median(&measurement.start_delays, 0);
    timing->queued_gap_ns = take_median(&measurement.queued_gaps, timing->start_delay_ns);
    timing->launch_ns = take_median(&measurement.launches, 0);
    timing->idle_wait_ns = take_median(&measurement.waits, timing->start_delay_ns);
    launch_queues_free(&measurement.queues);
    gpu_clock_free(&measurement.clock);
    free(measurement.threads);
}

void timing_free(struct timing *timing)
{
    free(timing->measured);
    queue_numbers_free(&timing->queue_numbers);
    array_free(&timing->unusual_calls);
    map_free(&timing->unusual_positions);
    if (timing->processes)
        process_order_free(timing->processes, timing->recording->processes.count);
}
