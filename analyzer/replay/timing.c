#include "analyzer/replay/timing.h"

#include "analyzer/model/calls.h"
#include "analyzer/replay/gpu_clock.h"
#include "support/median.h"
#include "support/progress.h"

enum {
    CLOCK_SKEW_NS = 10000, // the GPU's times are converted to the host's clock with about this error
    USUAL_QUEUE_DEPTH = 1024,
    LEAST_CALLS_IN_A_TURN = 4,
    LONGEST_BRIEF_CALL_NS = 50000,   // such as a launch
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
    uint64_t *calls_end_ns; // for each stream, when the calls so far that gave it work have all returned
    set_up_spans set_ups;
    uint32_t started_process; // the latest that has a context, counted from 1
    uint32_t next_tie;
    uint32_t turn_start; // of the latest run of events on one thread
    struct launch_queues queues;
    samples start_delays;
    samples queued_gaps;
    id_array launches;
    id_array waits;
};

// Frees the samples.
static int64_t take_median(samples *values, int64_t fallback)
{
    int64_t median = values->count > 0 ? median_of(values->items, values->count) : fallback;
    array_free(values);
    return LESSER(GREATER(median, 0), LONGEST_TYPICAL_NS);
}

// Frees the list.
static int64_t take_typical_own_ns(const struct timing *timing, id_array *calls, int64_t fallback)
{
    samples values = {0};
    array_each (index, calls)
        array_push(&values, timing_of_call(timing, *index).own_ns);
    array_free(calls);
    return take_median(&values, fallback);
}

// Once a list has enough, it gets only one row of events in many, each long enough for whole rounds of a
// loop.
static bool is_sampled(uint32_t index, const id_array *list)
{
    const size_t enough = 1 << 14;
    const uint32_t row = 1024;
    const uint32_t one_in = 16;
    return list->count < enough || index / row % one_in == 0;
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

// A new thread follows the latest one that is between calls. Threads that start together are often inside
// their first.
static uint32_t starter_of(const struct measurement *measurement, uint32_t index)
{
    const uint32_t most_looked_at = 1024;
    const struct recording *recording = measurement->recording;
    for (uint32_t i = index;
         i-- > index - LESSER(index, most_looked_at) && !event_ends_process(recording, i);) {
        const struct event *other = &recording->events.items[i];
        if (measurement->threads[other->thread].last_event == i + 1 &&
            event_end_ns(other) <= recording->events.items[index].start_ns)
            return i;
    }
    return NO_EVENT;
}

// Hand-offs between threads are not recorded. A thread is taken to have waited for another if it starts after
// it, or if that one took a whole turn, or ended, while this one was silent. It is not while it is inside a
// call.
static uint32_t predecessor(const struct measurement *measurement, uint32_t index)
{
    const struct recording *recording = measurement->recording;
    uint32_t own = measurement->threads[recording->events.items[index].thread].last_event - 1;
    if (own == NO_EVENT)
        return starter_of(measurement, index);
    if (event_ends_process(recording, index - 1) || own == index - 1)
        return own;
    const struct event *other = &recording->events.items[index - 1];
    uint64_t silent_from_ns = event_end_ns(&recording->events.items[own]);
    bool has_ended =
        measurement->threads[other->thread].final_event == index - 1 && event_end_ns(other) >= silent_from_ns;
    bool took_a_turn = own + 1 == measurement->turn_start &&
                       index - measurement->turn_start >= LEAST_CALLS_IN_A_TURN &&
                       recording->events.items[index - LEAST_CALLS_IN_A_TURN].start_ns >= silent_from_ns;
    bool was_done = event_end_ns(other) <= recording->events.items[index].start_ns;
    return was_done && (has_ended || took_a_turn) ? index - 1 : own;
}

static void complete_call(struct timing *timing, uint32_t index, struct unusual_call rest)
{
    bool is_usual = rest.blocked_ns < UNUSUAL_CALL && rest.gap_change_ns == 0 && rest.set_up_ns == 0 &&
                    !rest.is_onlookers;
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

// Whether another thread was inside a call on the same stream when this one began. The driver lets one in at
// a time, in any order, and a blocking copy stays in until it is done.
static bool is_contended(const struct measurement *measurement, const struct event *event)
{
    return event_is_stream_operation(event) && measurement->calls_end_ns[event->stream] > event->start_ns;
}

// A copy's own work shows when the work ahead of it had ended, which the order of the calls may not.
static int64_t awaited_end_ns(const struct measurement *measurement, const struct event *event)
{
    int64_t awaited_ns = gpu_clock_awaited_ns(&measurement->clock, event);
    if (event->work_count == 0)
        return awaited_ns;
    int64_t start_ns = work_start_ns(measurement->recording, event);
    return is_contended(measurement, event) ? start_ns : LESSER(awaited_ns, start_ns);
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
        int64_t awaited_ns = awaited_end_ns(measurement, event);
        call->waits =
            event_is_explicit_wait(event) || awaited_ns <= (int64_t)event_end_ns(event) + CLOCK_SKEW_NS;
        if (call->waits)
            rest.blocked_ns =
                LESSER(GREATER(awaited_ns - (int64_t)event->start_ns, 0), (int64_t)event->duration_ns);
    }
    if (operation_is_mpi(event->operation))
        rest.blocked_ns =
            job_order_waited_ns(&measurement->timing->job, recording, &measurement->next_tie, index);
    call->goes_at_link_speed =
        operation_is_mpi(event->operation) ||
        (call->waits && event->operation == OP_COPY && !copy_is_pageable(recording, event));
    call->follows_hashing = call->waits && tracing_hashed_destination(recording, event);
    if (event->duration_ns > LONGEST_BRIEF_CALL_NS) {
        call->was_held_up = !call->waits && event->operation != OP_COPY && is_contended(measurement, event);
        if (measurement->started_process == event_process(recording, index) + 1)
            rest.set_up_ns = LESSER(tracing_set_up_ns(&measurement->set_ups, event),
                                    (int64_t)event->duration_ns - rest.blocked_ns);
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
    measurement->timing->measured[index].was_held_up |= length >= LONG_QUEUE;
    launch_queues_add(&measurement->queues, event->stream, work_end_ns(measurement->recording, event));
    if (!is_sampled(index, &measurement->launches))
        return;
    if (!measurement->timing->measured[index].was_held_up)
        array_push(&measurement->launches, index);
    if (event_work_is_estimated(event) ||
        start_ns - GREATER(ready_ns, (int64_t)event_end_ns(event)) > LONGEST_FREE_START_NS)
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
    if (event_is_explicit_wait(event) && measurement->timing->measured[index].waits &&
        is_sampled(index, &measurement->waits))
        array_push(&measurement->waits, index);
    if (event_is_stream_operation(event)) {
        int64_t ready_ns = gpu_clock_ready_ns(&measurement->clock, event->stream);
        if (event->operation == OP_LAUNCH && event->work_count > 0)
            sample_launch(measurement, index, ready_ns);
        gpu_clock_add(&measurement->clock, event, work_end_ns(recording, event));
        measurement->calls_end_ns[event->stream] =
            GREATER(measurement->calls_end_ns[event->stream], event_end_ns(event));
    }
    if (event->operation == OP_CONTEXT_CREATE && measurement->started_process == 0)
        measurement->timing->start_up_ns =
            (int64_t)event_end_ns(event) -
            process_waiting_ns(process, (struct period){0, (int64_t)event->start_ns});
    if (event->operation == OP_CONTEXT_CREATE)
        measurement->started_process = event_process(recording, index) + 1;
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

// Part of the collector's time before a call is for the call before it.
static struct pace_sample read_for_pace(const void *source, uint32_t index)
{
    const struct timing *timing = source;
    const struct event *events = timing->recording->events.items;
    struct call_timing call = timing_of_call(timing, index);
    uint64_t stack_before = call.after == NO_EVENT ? 0 : events[call.after].stack;
    return (struct pace_sample){
        .place = stack_before << 32 | events[index].stack,
        .collector_ns = events[index].overhead_ns,
        .own_ns = timing->measured[index].goes_at_link_speed ? 0 : call.own_ns,
        .gap_ns = call.gap_ns,
    };
}

// Each step rests on the times that those before it leave.
static void find_typical_times(struct timing *timing, struct measurement *measurement)
{
    timing->pace = pace_measure(timing->recording, read_for_pace, timing);
    timing->tracing = tracing_costs_find(timing->recording);
    timing->start_delay_ns = take_median(&measurement->start_delays, 0);
    timing->queued_gap_ns = take_median(&measurement->queued_gaps, timing->start_delay_ns);
    timing->launch_ns = take_typical_own_ns(timing, &measurement->launches, 0);
    timing->idle_wait_ns = take_typical_own_ns(timing, &measurement->waits, timing->start_delay_ns);
}

void timing_measure(struct timing *timing, const struct recording *recording)
{
    *timing = (struct timing){recording, allocate(recording->events.count, sizeof *timing->measured)};
    struct measurement measurement = {
        .recording = recording,
        .timing = timing,
        .threads = allocate(recording->threads.count, sizeof *measurement.threads),
        .calls_end_ns = allocate(recording->streams.count, sizeof *measurement.calls_end_ns),
        .set_ups = tracing_set_up_spans(recording),
    };
    meetings_find(&timing->meetings, recording);
    timing->processes = process_order_find(recording, &timing->meetings);
    job_order_find(&timing->job, recording, &timing->meetings, timing->processes);
    timing->queue_depth = USUAL_QUEUE_DEPTH;
    gpu_clock_init(&measurement.clock, recording);
    timing->queue_numbers = queue_numbers_find(recording);
    launch_queues_init(&measurement.queues, timing->queue_numbers);
    for (uint32_t i = 0; i < recording->events.count; i++)
        measurement.threads[recording->events.items[i].thread].final_event = i;
    for (uint32_t i = 0; i < recording->events.count; i++)
        measure_event(&measurement, i);
    if (measurement.started_process == 0)
        timing->start_up_ns = onlookers_time_ns(timing);
    find_typical_times(timing, &measurement);
    launch_queues_free(&measurement.queues);
    gpu_clock_free(&measurement.clock);
    array_free(&measurement.set_ups);
    free(measurement.calls_end_ns);
    free(measurement.threads);
}

void timing_free(struct timing *timing)
{
    free(timing->measured);
    meetings_free(&timing->meetings);
    job_order_free(&timing->job);
    pace_free(&timing->pace);
    queue_numbers_free(&timing->queue_numbers);
    array_free(&timing->unusual_calls);
    map_free(&timing->unusual_positions);
    if (timing->processes)
        process_order_free(timing->processes, timing->recording->processes.count);
}
