#include "analyzer/replay/replay.h"

#include "analyzer/model/calls.h"
#include "analyzer/model/event_subset.h"
#include "analyzer/replay/arrivals.h"
#include "analyzer/replay/gpu_clock.h"
#include "analyzer/replay/gpu_resources.h"
#include "analyzer/replay/launch_queues.h"
#include "analyzer/replay/own_streams.h"
#include "analyzer/replay/turns.h"

struct thread_clock {
    int64_t now_ns;
    uint32_t deferred_until; // the event before which a deferred wait comes, or 0
    int64_t deferred_awaited_ns;
    int64_t deferred_own_ns;
};

struct simulation {
    const struct recording *recording;
    const struct timing *timing;
    struct gpu_clock clock;
    struct gpu_resources resources;
    struct launch_queues queues;
    struct thread_clock *threads;
    struct replay_step step;     // of the current event
    struct event_subset awaited; // the events whose work alone a changed call waits for
    int64_t *work_ends_ns;       // of those, or NULL if there are none
    int64_t *recorded_ends_ns;   // for each stream, of its work so far
    int64_t host_end_ns;
    int64_t gpu_end_ns;
    struct own_streams own_streams;
    struct arrivals arrivals;
    struct turns turns;
};

void change_list_append(change_list *list, const change_list *more)
{
    array_each (change, more)
        array_push(list, *change);
}

void change_selection_add(change_selection *selection, const change_list *list)
{
    for (size_t i = 0; list && i < list->count; i++)
        array_push(selection, &list->items[i]);
}

static int compare_changes(const void *left, const void *right)
{
    return COMPARE((*(const struct change *const *)left)->event,
                   (*(const struct change *const *)right)->event);
}

void change_combine(struct change *into, const struct change *other)
{
    if (other->flags & CHANGE_OWN && (!(into->flags & CHANGE_OWN) || other->own_ns < into->own_ns))
        into->own_ns = other->own_ns;
    if (other->flags & CHANGE_WORK && (!(into->flags & CHANGE_WORK) || other->work_ns < into->work_ns))
        into->work_ns = other->work_ns;
    into->target = other->flags & (CHANGE_DEFER | CHANGE_AWAIT) ? other->target : into->target;
    into->stream = other->flags & CHANGE_NARROW ? other->stream : into->stream;
    into->extra_ns += other->extra_ns;
    into->flags |= other->flags & ~(uint32_t)CHANGE_BORROWED;
}

static void wait_until(struct thread_clock *thread, int64_t awaited_ns, int64_t own_ns)
{
    thread->now_ns = GREATER(thread->now_ns, awaited_ns) + own_ns;
}

// Between this work and the last in its stream: as is usual, but no longer than it was.
static int64_t pause_before(const struct simulation *simulation, const struct event *event,
                            const struct change *change)
{
    if (change->flags & CHANGE_IN_GRAPH)
        return 0;
    int64_t recorded_ns =
        work_start_ns(simulation->recording, event) - simulation->recorded_ends_ns[event->stream];
    return LESSER(simulation->timing->queued_gap_ns, GREATER(recorded_ns, 0));
}

// The work starts as long after the call's start as it did, but no later than is usual after its return.
static int64_t issue_delay_ns(const struct simulation *simulation, const struct event *event, int64_t own_ns)
{
    int64_t recorded_ns = GREATER(work_start_ns(simulation->recording, event) - (int64_t)event->start_ns, 0);
    return LESSER(recorded_ns, own_ns + simulation->timing->start_delay_ns);
}

// When a call's work can start, as far as its own process goes.
struct readiness {
    int64_t issued_ns;
    int64_t earlier_end_ns; // of the work that it follows
    int64_t pause_ns;       // after that
    int64_t turn_ns;        // the part of these in which other ranks have the GPU
};

__attribute__((always_inline)) static inline struct readiness
readiness_of(const struct simulation *simulation, const struct event *event, const struct change *change,
             int64_t call_start_ns, int64_t own_ns)
{
    struct readiness readiness = {
        .issued_ns = call_start_ns + issue_delay_ns(simulation, event, own_ns),
        .earlier_end_ns = gpu_clock_ready_ns(&simulation->clock, event->stream),
        .pause_ns = pause_before(simulation, event, change),
    };
    if (!simulation->turns.contexts)
        return readiness;
    struct turn_wait wait = turns_wait(&simulation->turns, event);
    if (simulation->clock.contexts[event->context].all_end_ns <= readiness.issued_ns) {
        readiness.turn_ns = wait.if_idle_ns;
        readiness.issued_ns += wait.if_idle_ns;
    } else {
        readiness.turn_ns = wait.pause_ns;
        readiness.pause_ns += wait.pause_ns;
    }
    return readiness;
}

static void enqueue(struct simulation *simulation, const struct event *event, const struct change *change,
                    int64_t call_start_ns, int64_t own_ns)
{
    const struct recording *recording = simulation->recording;
    if (event->work_count == 0) {
        gpu_clock_add(&simulation->clock, event, 0);
        return;
    }
    struct readiness readiness = readiness_of(simulation, event, change, call_start_ns, own_ns);
    int64_t issued_ns = readiness.issued_ns;
    int64_t ready_ns = readiness.earlier_end_ns + readiness.pause_ns;
    int64_t duration_ns = change_work_ns(recording, change);
    int64_t start_ns = gpu_resources_book(&simulation->resources, &recording->works.items[event->first_work],
                                          GREATER(issued_ns, ready_ns), duration_ns);
    gpu_clock_add(&simulation->clock, event, start_ns + duration_ns);
    if (event->operation == OP_LAUNCH)
        launch_queues_add(&simulation->queues, event->stream, start_ns + duration_ns);
    struct replay_step *step = &simulation->step;
    step->work_end_ns = start_ns + duration_ns;
    step->work_followed_gpu = start_ns > issued_ns && start_ns > readiness.pause_ns;
    step->turn_ns = readiness.turn_ns;
    step->work_cause_ns = LESSER(issued_ns, call_start_ns + own_ns);
    if (step->work_followed_gpu)
        step->work_cause_ns = start_ns == ready_ns ? readiness.earlier_end_ns : start_ns;
}

// A copy that blocks ends about when its call does. A pageable upload's last piece may still be under way.
static void finish_blocking_copy(struct simulation *simulation, const struct event *event,
                                 const struct change *change, int64_t returned_ns)
{
    int64_t tail_ns = work_end_ns(simulation->recording, event) - (int64_t)event_end_ns(event);
    simulation->step.work_cause_ns = returned_ns;
    simulation->step.work_end_ns = returned_ns + (change->flags & CHANGE_OWN ? 0 : GREATER(tail_ns, 0));
    simulation->step.turn_ns = turns_wait(&simulation->turns, event).if_idle_ns;
    gpu_clock_add(&simulation->clock, event, simulation->step.work_end_ns);
}

static int64_t book_in_own_stream(struct simulation *simulation, const struct event *event,
                                  const struct change *change, int64_t start_ns)
{
    const struct recording *recording = simulation->recording;
    if (event->work_count == 0)
        return start_ns;
    return own_streams_book(&simulation->own_streams, &recording->works.items[event->first_work], start_ns,
                            change_work_ns(recording, change));
}

// The call has just returned. A copy that blocks does so for longer while other threads use the link.
__attribute__((noinline)) static void
give_to_own_stream(struct simulation *simulation, const struct change *change, int64_t own_ns, bool waits)
{
    const struct event *event = &simulation->recording->events.items[change->event];
    struct thread_clock *thread = &simulation->threads[event->thread];
    struct replay_step *step = &simulation->step;
    int64_t call_start_ns = thread->now_ns - own_ns;
    if (waits) {
        thread->now_ns =
            GREATER(thread->now_ns, book_in_own_stream(simulation, event, change, call_start_ns));
        step->work_cause_ns = thread->now_ns;
        step->work_end_ns = thread->now_ns;
    } else {
        int64_t issued_ns = call_start_ns + issue_delay_ns(simulation, event, own_ns);
        int64_t ready_ns = own_streams_ready_ns(&simulation->own_streams, event);
        int64_t start_ns = GREATER(issued_ns, ready_ns + simulation->timing->queued_gap_ns);
        step->work_followed_gpu = start_ns > issued_ns && ready_ns > 0;
        step->work_cause_ns = step->work_followed_gpu ? ready_ns : LESSER(issued_ns, thread->now_ns);
        step->work_end_ns = book_in_own_stream(simulation, event, change, start_ns);
    }
    own_streams_add(&simulation->own_streams, event, step->work_end_ns);
}

static int64_t awaited_by(struct simulation *simulation, const struct event *event,
                          const struct change *change, bool waits)
{
    if (change->flags & CHANGE_OWN_STREAM)
        return waits ? own_streams_ready_ns(&simulation->own_streams, event) : 0;
    if (event->operation == OP_LAUNCH)
        return launch_queues_room_ns(&simulation->queues, event->stream, simulation->timing->queue_depth);
    if (!waits)
        return 0;
    if (change->flags & CHANGE_AWAIT)
        return simulation->work_ends_ns[event_subset_slot(&simulation->awaited, change->target)];
    return change->flags & CHANGE_NARROW ? gpu_clock_ready_ns(&simulation->clock, change->stream)
                                         : gpu_clock_awaited_ns(&simulation->clock, event);
}

static void run_call(struct simulation *simulation, uint32_t index, const struct call_timing *call,
                     const struct change *change)
{
    const struct event *event = &simulation->recording->events.items[index];
    struct thread_clock *thread = &simulation->threads[event->thread];
    int64_t own_ns = change->flags & CHANGE_OWN ? change->own_ns : call->own_ns;
    bool waits = (call->waits && !(change->flags & CHANGE_NO_WAIT)) || change->flags & CHANGE_BLOCK;
    int64_t awaited_ns = awaited_by(simulation, event, change, waits);
    simulation->step.awaited_ns = awaited_ns;
    if (change->flags & CHANGE_DROP) {
        if (change->flags & CHANGE_KEEP_WAIT)
            wait_until(thread, awaited_ns, simulation->timing->idle_wait_ns);
    } else if (change->flags & CHANGE_DEFER && change->target > index) {
        *thread = (struct thread_clock){thread->now_ns, change->target, awaited_ns, own_ns};
    } else {
        wait_until(thread, awaited_ns, own_ns);
        if (!event_is_stream_operation(event))
            return;
        if (change->flags & CHANGE_OWN_STREAM)
            give_to_own_stream(simulation, change, own_ns, waits);
        else if (waits)
            finish_blocking_copy(simulation, event, change, thread->now_ns);
        else
            enqueue(simulation, event, change, thread->now_ns - own_ns, own_ns);
    }
}

static void meet(struct simulation *simulation, int64_t time_ns)
{
    arrivals_add(&simulation->arrivals, time_ns);
    struct arrival awaited = arrivals_awaited(&simulation->arrivals);
    if (awaited.time_ns <= time_ns)
        return;
    simulation->step.awaited_rank = awaited.event;
    simulation->step.rank_wait_ns = awaited.time_ns - time_ns;
}

// When the kernel of a launch that begins at this time can start.
static int64_t kernel_ready_ns(struct simulation *simulation, const struct call_timing *call,
                               const struct change *change, int64_t start_ns)
{
    const struct event *event = &simulation->recording->events.items[change->event];
    int64_t own_ns = change->flags & CHANGE_OWN ? change->own_ns : call->own_ns;
    struct readiness readiness = readiness_of(simulation, event, change, start_ns, own_ns);
    return GREATER(readiness.issued_ns, readiness.earlier_end_ns + readiness.pause_ns);
}

// NCCL's kernel waits for the other ranks on the GPU, and the host goes on.
__attribute__((noinline)) static void run_tied_event(struct simulation *simulation,
                                                     struct thread_clock *thread,
                                                     const struct call_timing *call, struct change change)
{
    if (simulation->recording->events.items[change.event].operation == OP_LAUNCH) {
        int64_t ready_ns = kernel_ready_ns(simulation, call, &change, thread->now_ns);
        int64_t own_ns =
            change_work_ns(simulation->recording, &change) - arrivals_recorded_wait_ns(&simulation->arrivals);
        meet(simulation, ready_ns);
        change.work_ns = GREATER(own_ns, 0) + simulation->step.rank_wait_ns;
        change.flags |= CHANGE_WORK;
        run_call(simulation, change.event, call, &change);
    } else {
        meet(simulation, thread->now_ns);
        simulation->step.awaited_ns = thread->now_ns + simulation->step.rank_wait_ns;
        wait_until(thread, simulation->step.awaited_ns, call->own_ns);
    }
    arrivals_pass(&simulation->arrivals);
}

// Takes the thread's clock to the start of the call.
__attribute__((always_inline)) static inline void begin_event(struct simulation *simulation,
                                                              struct thread_clock *thread,
                                                              const struct call_timing *call,
                                                              const struct change *change)
{
    const struct event *events = simulation->recording->events.items;
    if (call->after != NO_EVENT)
        thread->now_ns = GREATER(thread->now_ns, simulation->threads[events[call->after].thread].now_ns);
    simulation->step = (struct replay_step){.free_ns = thread->now_ns};
    thread->now_ns += change_gap_ns(call, change);
    if (thread->deferred_until != 0 && change->event >= thread->deferred_until) {
        if (thread->deferred_awaited_ns > thread->now_ns)
            simulation->step.deferred_awaited_ns = thread->deferred_awaited_ns;
        wait_until(thread, thread->deferred_awaited_ns, thread->deferred_own_ns);
        thread->deferred_until = 0;
    }
    simulation->step.start_ns = thread->now_ns;
}

static void run_event(struct simulation *simulation, uint32_t index, const struct change *change)
{
    const struct event *events = simulation->recording->events.items;
    struct call_timing call = timing_of_call(simulation->timing, index);
    struct thread_clock *thread = &simulation->threads[events[index].thread];
    begin_event(simulation, thread, &call, change);
    if (arrivals_expect(&simulation->arrivals, index))
        run_tied_event(simulation, thread, &call, *change);
    else
        run_call(simulation, index, &call, change);
    simulation->step.end_ns = thread->now_ns;
    simulation->host_end_ns = GREATER(simulation->host_end_ns, thread->now_ns);
    if (!event_is_stream_operation(&events[index]))
        return;
    turns_pass(&simulation->turns, &events[index]);
    if (events[index].work_count > 0)
        simulation->recorded_ends_ns[events[index].stream] =
            work_end_ns(simulation->recording, &events[index]);
    int64_t work_end = gpu_clock_ready_ns(&simulation->clock, events[index].stream);
    simulation->gpu_end_ns = GREATER(simulation->gpu_end_ns, work_end);
    if (simulation->work_ends_ns)
        simulation->work_ends_ns[event_subset_slot(&simulation->awaited, index)] = work_end;
}

static void find_awaited_work(struct simulation *simulation, const change_selection *changes)
{
    event_subset_init(&simulation->awaited, simulation->recording->events.count);
    array_each (change, changes) {
        if ((*change)->flags & (CHANGE_AWAIT | CHANGE_DEFER))
            event_subset_add(&simulation->awaited, (*change)->target);
    }
    size_t count = event_subset_finish(&simulation->awaited);
    if (count > 1)
        simulation->work_ends_ns = allocate(count, sizeof *simulation->work_ends_ns);
}

static int64_t mean_moved_work_ns(const struct recording *recording, const change_selection *changes)
{
    int64_t total_ns = 0;
    int64_t count = 0;
    array_each (change, changes) {
        if ((*change)->flags & CHANGE_OWN_STREAM) {
            total_ns += change_work_ns(recording, *change);
            count++;
        }
    }
    return total_ns / GREATER(count, 1);
}

// The run is too long for the caches, and the processor does not read far enough ahead by itself.
static void read_ahead(const struct recording *recording, uint32_t index)
{
    const size_t rows = 32;
    const struct event *event = &recording->events.items[index];
    if (index + rows < recording->events.count)
        __builtin_prefetch(event + rows);
    if (event->first_work + rows < recording->works.count)
        __builtin_prefetch(&recording->works.items[event->first_work + rows]);
}

static bool has_lender(const struct change *borrowed, const struct change *const *changes, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        if (!(changes[i]->flags & CHANGE_BORROWED) && changes[i]->extra_ns == borrowed->extra_ns)
            return true;
    }
    return false;
}

// All are to one event.
static void combine_changes(struct change *into, const struct change *const *changes, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        change_combine(into, changes[i]);
        if (changes[i]->flags & CHANGE_BORROWED && has_lender(changes[i], changes, count))
            into->extra_ns -= changes[i]->extra_ns;
    }
}

// Moves `next` past the changes to the event, and returns whether there are any.
static bool take_changes(struct change *change, const change_selection *changes, size_t *next)
{
    size_t first = *next;
    while (*next < changes->count && changes->items[*next]->event == change->event)
        ++*next;
    if (*next > first)
        combine_changes(change, &changes->items[first], *next - first);
    return *next > first;
}

static void add_to_process(const struct simulation *simulation, uint32_t index, struct process_times *times)
{
    const struct replay_step *step = &simulation->step;
    const struct event *event = &simulation->recording->events.items[index];
    const struct job_member *member =
        &simulation->timing->meetings.members[event_process(simulation->recording, index)];
    times->end_ns = GREATER(times->end_ns, GREATER(step->end_ns, step->work_end_ns));
    if (event->operation == OP_CONTEXT_CREATE && times->started_ns == 0)
        *times = (struct process_times){.started_ns = step->end_ns, .end_ns = times->end_ns};
    if (!operation_is_mpi(event->operation))
        times->communicating_ns += step->rank_wait_ns;
    else if (event->thread == member->leading_thread)
        times->communicating_ns += step->end_ns - step->start_ns;
}

// Returns the next change's position.
static size_t run_events(struct simulation *simulation, struct job_stretch events,
                         const change_selection *changes, size_t next, struct replay_window *window)
{
    struct change change = {0};
    for (uint32_t i = events.first; i < events.end; i++) {
        change.event = i;
        bool is_changed = take_changes(&change, changes, &next);
        read_ahead(simulation->recording, i);
        run_event(simulation, i, &change);
        if (is_changed) // clearing it for each event stalls the reads that follow
            change = (struct change){0};
        if (window->processes)
            add_to_process(simulation, i, &window->processes[event_process(simulation->recording, i)]);
        if (i >= window->first && i < window->end)
            window->steps[i - window->first] = simulation->step;
    }
    return next;
}

// A call that has to wait is run later, but others may need to know when it began.
static void begin_held_call(struct simulation *simulation, uint32_t index, const change_selection *changes,
                            size_t next)
{
    struct thread_clock thread = simulation->threads[simulation->recording->events.items[index].thread];
    struct call_timing call = timing_of_call(simulation->timing, index);
    struct change change = {.event = index};
    take_changes(&change, changes, &next);
    begin_event(simulation, &thread, &call, &change);
    bool is_launch = simulation->recording->events.items[index].operation == OP_LAUNCH;
    arrivals_add(&simulation->arrivals,
                 is_launch ? kernel_ready_ns(simulation, &call, &change, thread.now_ns) : thread.now_ns);
}

static void run_job(struct simulation *simulation, const change_selection *changes,
                    struct replay_window *window)
{
    const struct recording *recording = simulation->recording;
    const struct timing *timing = simulation->timing;
    size_t *next_changes = allocate(recording->processes.count, sizeof *next_changes);
    arrivals_init(&simulation->arrivals, recording, &timing->job);
    for (size_t i = changes->count; i-- > 0;)
        next_changes[event_process(recording, changes->items[i]->event)] = i;
    array_each (stretch, &timing->job.stretches) {
        uint32_t process = event_process(recording, stretch->first);
        simulation->arrivals.next_tie = stretch->first_tie;
        next_changes[process] = run_events(simulation, *stretch, changes, next_changes[process], window);
        if (stretch->end < timing->processes[process].end_event)
            begin_held_call(simulation, stretch->end, changes, next_changes[process]);
    }
    arrivals_free(&simulation->arrivals);
    free(next_changes);
}

static void run_all(struct simulation *simulation, const change_selection *changes,
                    struct replay_window *window)
{
    if (timing_has_job(simulation->timing))
        run_job(simulation, changes, window);
    else
        run_events(simulation, (struct job_stretch){.end = window->end}, changes, 0, window);
    window->end_ns =
        GREATER(simulation->host_end_ns, simulation->gpu_end_ns); // a process does not end before its work
    window->ends_on_gpu = simulation->gpu_end_ns > simulation->host_end_ns;
}

void replay_into_window(const struct recording *recording, const struct timing *timing,
                        change_selection *changes, struct replay_window *window)
{
    struct simulation simulation = {
        .recording = recording,
        .timing = timing,
        .threads = allocate(recording->threads.count, sizeof *simulation.threads),
        .recorded_ends_ns = allocate(recording->streams.count, sizeof *simulation.recorded_ends_ns),
    };
    array_sort(changes, compare_changes);
    find_awaited_work(&simulation, changes);
    gpu_clock_init(&simulation.clock, recording);
    gpu_resources_init(&simulation.resources, recording, timing->queued_gap_ns);
    launch_queues_init(&simulation.queues, timing->queue_numbers);
    own_streams_init(&simulation.own_streams, &simulation.clock, &simulation.resources,
                     mean_moved_work_ns(recording, changes));
    turns_init(&simulation.turns, recording);
    run_all(&simulation, changes, window);
    turns_free(&simulation.turns);
    own_streams_free(&simulation.own_streams);
    launch_queues_free(&simulation.queues);
    gpu_resources_free(&simulation.resources);
    gpu_clock_free(&simulation.clock);
    event_subset_free(&simulation.awaited);
    free(simulation.work_ends_ns);
    free(simulation.recorded_ends_ns);
    free(simulation.threads);
}

int64_t replay_selection(const struct recording *recording, const struct timing *timing,
                         change_selection *changes)
{
    struct replay_window nothing = {.first = (uint32_t)recording->events.count,
                                    .end = (uint32_t)recording->events.count};
    replay_into_window(recording, timing, changes, &nothing);
    return nothing.end_ns;
}

int64_t replay(const struct recording *recording, const struct timing *timing, const change_list *changes)
{
    change_selection selection = {0};
    change_selection_add(&selection, changes);
    int64_t end_ns = replay_selection(recording, timing, &selection);
    array_free(&selection);
    return end_ns;
}
