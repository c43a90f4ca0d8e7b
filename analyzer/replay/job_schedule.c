#include "analyzer/replay/job_schedule.h"

#include "analyzer/model/calls.h"

// A meeting, or the end of a process.
struct gate {
    uint32_t missing_count;
    uint32_t first_waiter; // a process, counted from 1
};

struct runner {
    uint32_t event;
    uint32_t tie;         // the first of that event, or of a later one
    uint32_t arrived_tie; // those before it have been counted
    uint32_t next_waiter;
    struct gate *gate; // that it was last held at, or NULL if it can run or has ended
};

struct schedule {
    struct job_order *order;
    const struct recording *recording;
    const struct meetings *meetings;
    const struct placed_process *processes;
    const int64_t *offsets_ns;
    struct gate *gates; // the processes' follow the meetings'
    struct runner *runners;
    id_array ready;
};

static struct gate *end_of_process(const struct schedule *schedule, uint32_t process)
{
    return &schedule->gates[schedule->order->meeting_count + process];
}

static void arrive(struct schedule *schedule, struct gate *gate)
{
    if (--gate->missing_count > 0)
        return;
    for (uint32_t waiter = gate->first_waiter; waiter != 0;
         waiter = schedule->runners[waiter - 1].next_waiter) {
        schedule->runners[waiter - 1].gate = NULL;
        array_push(&schedule->ready, waiter - 1);
    }
    gate->first_waiter = 0;
}

static bool is_held_at(struct schedule *schedule, uint32_t process, struct gate *gate)
{
    if (gate->missing_count == 0)
        return false;
    schedule->runners[process].gate = gate;
    schedule->runners[process].next_waiter = gate->first_waiter;
    gate->first_waiter = process + 1;
    return true;
}

static uint32_t end_of_ties(const struct recording *recording, uint32_t first)
{
    uint32_t end = first;
    while (end < recording->ties.count &&
           recording->ties.items[end].event == recording->ties.items[first].event)
        end++;
    return end;
}

static bool passes_call(struct schedule *schedule, uint32_t process)
{
    struct runner *runner = &schedule->runners[process];
    const struct link *links = schedule->order->links;
    uint32_t end = end_of_ties(schedule->recording, runner->tie);
    for (; runner->arrived_tie < end; runner->arrived_tie++) {
        if (links[runner->arrived_tie].arrives)
            arrive(schedule, &schedule->gates[links[runner->arrived_tie].meeting]);
    }
    for (uint32_t tie = runner->tie; tie < end; tie++) {
        if (links[tie].needs && is_held_at(schedule, process, &schedule->gates[links[tie].meeting]))
            return false;
    }
    runner->tie = end;
    return true;
}

static void run(struct schedule *schedule, uint32_t process)
{
    struct runner *runner = &schedule->runners[process];
    uint32_t end_tie = schedule->meetings->members[process].end_tie;
    struct job_stretch stretch = {runner->event, .first_tie = runner->tie};
    while (runner->tie < end_tie && passes_call(schedule, process))
        continue;
    bool has_ended = runner->tie >= end_tie;
    runner->event = has_ended ? schedule->processes[process].end_event
                              : schedule->recording->ties.items[runner->tie].event;
    stretch.end = runner->event;
    array_push(&schedule->order->stretches, stretch);
    if (has_ended)
        arrive(schedule, end_of_process(schedule, process));
}

static bool is_held_in_call(const struct schedule *schedule, const struct runner *runner)
{
    return runner->gate && runner->gate < end_of_process(schedule, 0);
}

static int64_t end_of_call_ns(const struct schedule *schedule, const struct runner *runner)
{
    return tied_period_of(schedule->recording, runner->tie).end_ns + schedule->offsets_ns[runner->tie];
}

static void release(struct schedule *schedule, uint32_t process)
{
    struct runner *runner = &schedule->runners[process];
    uint32_t *place = &runner->gate->first_waiter;
    while (*place != process + 1)
        place = &schedule->runners[*place - 1].next_waiter;
    *place = runner->next_waiter;
    for (uint32_t tie = runner->tie; tie < runner->arrived_tie; tie++) {
        struct link *link = &schedule->order->links[tie];
        if (link->needs && schedule->gates[link->meeting].missing_count > 0) {
            link->needs = false;
            link->is_loose = true;
        }
    }
    runner->gate = NULL;
    array_push(&schedule->ready, process);
}

// A process follows only earlier ones, so if any is held, one is held in a call.
static void break_circle(struct schedule *schedule)
{
    const struct runner *first = NULL;
    for (size_t i = 0; i < schedule->recording->processes.count; i++) {
        const struct runner *runner = &schedule->runners[i];
        if (is_held_in_call(schedule, runner) &&
            (!first || end_of_call_ns(schedule, runner) < end_of_call_ns(schedule, first)))
            first = runner;
    }
    if (first)
        release(schedule, (uint32_t)(first - schedule->runners));
}

static void line_up(struct schedule *schedule)
{
    const struct recording *recording = schedule->recording;
    for (size_t tie = 0; tie < recording->ties.count; tie++)
        schedule->gates[schedule->order->links[tie].meeting].missing_count +=
            schedule->order->links[tie].arrives;
    for (uint32_t i = 0; i < recording->processes.count; i++) {
        const struct placed_process *process = &schedule->processes[i];
        uint32_t first_tie = schedule->meetings->members[i].first_tie;
        schedule->runners[i] = (struct runner){process->first_event, first_tie, first_tie};
        end_of_process(schedule, i)->missing_count = 1;
        bool follows =
            process->after != NO_EVENT &&
            is_held_at(schedule, i, end_of_process(schedule, event_process(recording, process->after)));
        if (process->end_event != 0 && !follows)
            array_push(&schedule->ready, i);
    }
}

void job_schedule(struct job_order *order, const struct recording *recording, const struct meetings *meetings,
                  const struct placed_process *processes, const int64_t *offsets_ns)
{
    struct schedule schedule = {order, recording, meetings, processes, offsets_ns};
    schedule.gates = allocate(order->meeting_count + recording->processes.count, sizeof *schedule.gates);
    schedule.runners = allocate(recording->processes.count, sizeof *schedule.runners);
    line_up(&schedule);
    for (size_t next = 0; next < schedule.ready.count; next++) {
        run(&schedule, schedule.ready.items[next]);
        if (next + 1 == schedule.ready.count)
            break_circle(&schedule);
    }
    array_free(&schedule.ready);
    free(schedule.runners);
    free(schedule.gates);
}
