#include "analyzer/replay/process_order.h"

#include "analyzer/model/calls.h"
#include "analyzer/replay/timing.h"

#define NO_PROCESS SIZE_MAX

// A launcher may try the GPU out, with so many calls and this share of the GPU time of what it starts.
enum {
    MOST_CALLS_OF_A_TRIAL = 64,
    TRIAL_ONE_IN = 100,
    FURTHEST_LOOK_BACK = 4096, // in processes
};

struct candidate {
    int64_t gpu_ns;
    size_t waiter;        // the process that waits for it, or NO_PROCESS
    uint32_t next_call;   // of this process, after the last period in which it waits
    struct period placed; // its life, with its waiting gone and its waiter's whole life before it
};

struct arrangement {
    const struct recording *recording;
    const struct job_member *members;
    struct placed_process *processes;
    struct candidate *candidates;
    size_t count;
};

static void measure_processes(struct arrangement *arrangement)
{
    const struct recording *recording = arrangement->recording;
    for (uint32_t i = 0; i < recording->events.count; i++) {
        const struct event *event = &recording->events.items[i];
        uint32_t number = event_process(recording, i);
        struct placed_process *process = &arrangement->processes[number];
        if (process->end_event == 0) {
            process->first_event = i;
            process->life.start_ns = (int64_t)event->start_ns;
        }
        process->end_event = i + 1;
        process->life.end_ns = GREATER(process->life.end_ns, (int64_t)event_end_ns(event));
        process->gpu_calls += event_is_stream_operation(event) || event->operation == OP_ALLOCATE ||
                              (event->operation == OP_FREE && event->object != 0);
        int64_t *gpu_ns = &arrangement->candidates[number].gpu_ns;
        *gpu_ns = GREATER(*gpu_ns, LESSER(*gpu_ns, INT64_MAX / 2) + work_span_ns(recording, event));
    }
}

// Its first call that starts at this time or later, or else its end.
static uint32_t first_call_from(const struct recording *recording, const struct placed_process *process,
                                int64_t time_ns)
{
    uint32_t low = process->first_event;
    uint32_t high = process->end_event;
    while (low < high) {
        uint32_t middle = low + (high - low) / 2;
        if ((int64_t)recording->events.items[middle].start_ns < time_ns)
            low = middle + 1;
        else
            high = middle;
    }
    while (low < process->end_event && !event_is_call(&recording->events.items[low]))
        low++;
    return low;
}

static bool lives_through(const struct placed_process *process, struct period period)
{
    return process->life.start_ns < period.start_ns && process->life.end_ns >= period.end_ns;
}

static bool is_silent_during(const struct recording *recording, const struct placed_process *process,
                             struct period period)
{
    uint32_t next = first_call_from(recording, process, period.start_ns);
    if (next < process->end_event && (int64_t)recording->events.items[next].start_ns < period.end_ns)
        return false;
    return next == process->first_event ||
           (int64_t)event_end_ns(&recording->events.items[next - 1]) <= period.start_ns ||
           !event_is_call(&recording->events.items[next - 1]);
}

static bool only_tries_the_gpu(const struct arrangement *arrangement, size_t number, size_t other)
{
    const struct placed_process *process = &arrangement->processes[number];
    return process->gpu_calls <= MOST_CALLS_OF_A_TRIAL &&
           process->gpu_calls < arrangement->processes[other].gpu_calls &&
           arrangement->candidates[number].gpu_ns < arrangement->candidates[other].gpu_ns / TRIAL_ONE_IN &&
           process->life.start_ns < arrangement->processes[other].life.start_ns;
}

static void find_onlookers(struct arrangement *arrangement)
{
    struct placed_process *processes = arrangement->processes;
    size_t busiest = 0;
    for (size_t i = 1; i < arrangement->count; i++) {
        int order = COMPARE(arrangement->candidates[i].gpu_ns, arrangement->candidates[busiest].gpu_ns);
        if (order > 0 || (order == 0 && processes[i].gpu_calls > processes[busiest].gpu_calls))
            busiest = i;
    }
    for (size_t i = 0; i < arrangement->count; i++) {
        bool is_idle = processes[i].gpu_calls == 0 && processes[busiest].gpu_calls > 0;
        bool is_launcher = only_tries_the_gpu(arrangement, i, busiest) &&
                           is_silent_during(arrangement->recording, &processes[i], processes[busiest].life);
        processes[i].is_onlooker = (is_idle || is_launcher) && arrangement->members[i].job == 0;
    }
}

static bool takes_part(const struct placed_process *process)
{
    return process->end_event != 0 && !process->is_onlooker;
}

static bool are_in_one_job(const struct arrangement *arrangement, size_t one, size_t other)
{
    return arrangement->members[one].job != 0 &&
           arrangement->members[one].job == arrangement->members[other].job;
}

// All the processes that come and go between two of its calls are one period of waiting.
static void add_waiting(struct arrangement *arrangement, size_t waiter, size_t awaited)
{
    struct placed_process *process = &arrangement->processes[waiter];
    struct period life = arrangement->processes[awaited].life;
    uint32_t next_call = first_call_from(arrangement->recording, process, life.start_ns);
    if (process->waiting_for.count == 0 || next_call > arrangement->candidates[waiter].next_call)
        array_push(&process->waiting_for, life);
    else if (next_call < arrangement->candidates[waiter].next_call)
        return;
    struct period *period = array_last(&process->waiting_for);
    *period = (struct period){LESSER(period->start_ns, life.start_ns), GREATER(period->end_ns, life.end_ns)};
    arrangement->candidates[waiter].next_call = next_call;
    arrangement->candidates[awaited].waiter = waiter;
}

static void find_waiter(struct arrangement *arrangement, size_t awaited)
{
    struct period life = arrangement->processes[awaited].life;
    for (size_t waiter = awaited; waiter-- > awaited - LESSER(awaited, FURTHEST_LOOK_BACK);) {
        const struct placed_process *process = &arrangement->processes[waiter];
        if (takes_part(process) && !are_in_one_job(arrangement, waiter, awaited) &&
            lives_through(process, life) && is_silent_during(arrangement->recording, process, life)) {
            add_waiting(arrangement, waiter, awaited);
            return;
        }
    }
}

int64_t process_waiting_ns(const struct placed_process *process, struct period period)
{
    const struct period *periods = process->waiting_for.items;
    size_t first = 0;
    for (size_t high = process->waiting_for.count; first < high;) {
        size_t middle = first + (high - first) / 2;
        if (periods[middle].end_ns <= period.start_ns)
            first = middle + 1;
        else
            high = middle;
    }
    int64_t total_ns = 0;
    for (size_t i = first; i < process->waiting_for.count && periods[i].start_ns < period.end_ns; i++)
        total_ns += GREATER(
            LESSER(periods[i].end_ns, period.end_ns) - GREATER(periods[i].start_ns, period.start_ns), 0);
    return total_ns;
}

static void place(struct arrangement *arrangement, size_t number)
{
    const struct placed_process *process = &arrangement->processes[number];
    struct candidate *candidate = &arrangement->candidates[number];
    int64_t start_ns = process->life.start_ns;
    if (candidate->waiter != NO_PROCESS)
        start_ns =
            arrangement->candidates[candidate->waiter].placed.end_ns +
            process_waiting_ns(&arrangement->processes[candidate->waiter], (struct period){0, start_ns});
    int64_t own_ns =
        process->life.end_ns - process->life.start_ns - process_waiting_ns(process, process->life);
    candidate->placed = (struct period){start_ns, start_ns + GREATER(own_ns, 0)};
}

// It follows the last process to end before it began. Time in which none was alive is a script's, or the
// loader's, and is left out.
static void find_predecessor(struct arrangement *arrangement, size_t number)
{
    struct placed_process *process = &arrangement->processes[number];
    int64_t start_ns = arrangement->candidates[number].placed.start_ns;
    int64_t ended_ns = 0;
    int64_t alive_since_ns = start_ns;
    for (size_t other = number - LESSER(number, FURTHEST_LOOK_BACK); other < number; other++) {
        struct period placed = arrangement->candidates[other].placed;
        if (!takes_part(&arrangement->processes[other]))
            continue;
        if (placed.end_ns > start_ns || are_in_one_job(arrangement, number, other)) {
            alive_since_ns = LESSER(alive_since_ns, placed.start_ns);
        } else if (placed.end_ns >= ended_ns) {
            ended_ns = placed.end_ns;
            process->after = arrangement->processes[other].end_event - 1;
        }
    }
    process->gap_ns = process->after == NO_EVENT ? start_ns : start_ns - GREATER(ended_ns, alive_since_ns);
}

struct placed_process *process_order_find(const struct recording *recording, const struct meetings *meetings)
{
    size_t count = recording->processes.count;
    struct arrangement arrangement = {recording, meetings->members,
                                      allocate(count, sizeof *arrangement.processes),
                                      allocate(count, sizeof *arrangement.candidates), count};
    measure_processes(&arrangement);
    find_onlookers(&arrangement);
    for (size_t i = 0; i < count; i++) {
        arrangement.processes[i].after = NO_EVENT;
        arrangement.candidates[i].waiter = NO_PROCESS;
        if (takes_part(&arrangement.processes[i]))
            find_waiter(&arrangement, i);
    }
    for (size_t i = 0; i < count; i++) {
        if (!takes_part(&arrangement.processes[i]))
            continue;
        place(&arrangement, i);
        find_predecessor(&arrangement, i);
    }
    free(arrangement.candidates);
    return arrangement.processes;
}

void process_order_free(struct placed_process *processes, size_t count)
{
    for (size_t i = 0; i < count; i++)
        array_free(&processes[i].waiting_for);
    free(processes);
}
