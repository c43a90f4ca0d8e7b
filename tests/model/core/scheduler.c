#include "scheduler.h"

#include <stdlib.h>

#include "clock.h"
#include "guards.h"
#include "hash.h"
#include "settings.h"

struct queue {
    struct work *oldest; // that the host has not waited for
    struct work *next_to_run;
    struct work *newest;
    uint32_t run_count;
    uint32_t awaited_count;
};

void (*scheduler_observer)(const struct work *work, uint64_t start_ns, uint64_t end_ns);

static struct queue queues[MOST_STREAMS];
static unsigned queue_count;
static uint64_t work_count;
static uint64_t kernel_count;
static CUresult sticky_error;

static bool has_run(const struct frontier *frontier)
{
    for (unsigned i = 0; i < queue_count; i++) {
        if (queues[i].run_count < frontier->counts[i])
            return false;
    }
    return true;
}

static struct queue *choose_queue(const struct frontier *frontier)
{
    bool prefers_newest = settings()->schedule >= SCHEDULE_REVERSED;
    struct queue *chosen = NULL;
    for (unsigned i = 0; i < queue_count; i++) {
        const struct work *work = queues[i].next_to_run;
        if (queues[i].run_count >= frontier->counts[i] || !has_run(&work->after))
            continue;
        if (!chosen || (work->number > chosen->next_to_run->number) == prefers_newest)
            chosen = &queues[i];
    }
    return chosen;
}

void scheduler_run(const struct frontier *frontier)
{
    for (struct queue *queue; (queue = choose_queue(frontier));) {
        struct work *work = queue->next_to_run;
        queue->next_to_run = work->next;
        queue->run_count++;
        if (!work->run)
            continue;
        guards_open();
        work->run(work);
        guards_restore();
    }
}

// The choice goes by the number of kernels so far, which is the same in a patched program.
static bool runs_at_once(const struct work *work)
{
    if (settings()->schedule != SCHEDULE_MIXED)
        return settings()->schedule <= SCHEDULE_AT_ONCE;
    return hash_step(hash_step(settings()->seed, kernel_count), work->kind) % 3 == 0;
}

static uint64_t place_on_timeline(const struct work *work)
{
    uint64_t start_ns = clock_timeline_ns() > work->after.end_ns ? clock_timeline_ns() : work->after.end_ns;
    if (scheduler_observer && settings()->schedule == SCHEDULE_TIMED)
        scheduler_observer(work, start_ns, start_ns + work->duration_ns);
    return start_ns + work->duration_ns;
}

struct frontier scheduler_add(unsigned queue_number, struct work *work)
{
    struct queue *queue = &queues[queue_number];
    queue_count = queue_number < queue_count ? queue_count : queue_number + 1;
    work->next = NULL;
    work->number = work_count++;
    kernel_count += work->kind == WORK_KERNEL;
    if (queue->oldest)
        queue->newest->next = work;
    else
        queue->oldest = work;
    queue->newest = work;
    if (!queue->next_to_run)
        queue->next_to_run = work;
    struct frontier with_work = work->after;
    with_work.counts[queue_number]++;
    if (runs_at_once(work))
        scheduler_run(&with_work);
    with_work.end_ns = place_on_timeline(work);
    return with_work;
}

bool scheduler_is_idle(unsigned queue)
{
    return queues[queue].oldest == NULL;
}

bool scheduler_has_fault(void)
{
    for (unsigned i = 0; i < queue_count; i++) {
        for (const struct work *work = queues[i].oldest; work; work = work->next) {
            if (work->has_faulted)
                return true;
        }
    }
    return sticky_error != CUDA_SUCCESS;
}

static struct queue *queue_with_oldest(const struct frontier *frontier)
{
    struct queue *chosen = NULL;
    for (unsigned i = 0; i < queue_count; i++) {
        if (queues[i].awaited_count < frontier->counts[i] &&
            (!chosen || queues[i].oldest->number < chosen->oldest->number))
            chosen = &queues[i];
    }
    return chosen;
}

static void retire_oldest(struct queue *queue)
{
    struct work *work = queue->oldest;
    queue->oldest = work->next;
    queue->awaited_count++;
    device_output_keep(&work->output);
    if (work->kind == WORK_KERNEL)
        clock_count_awaited_kernel(work->duration_ns);
    if (work->has_faulted)
        sticky_error = CUDA_ERROR_LAUNCH_FAILED;
    free(work);
}

CUresult scheduler_wait(const struct frontier *frontier)
{
    scheduler_run(frontier);
    for (struct queue *queue; (queue = queue_with_oldest(frontier));)
        retire_oldest(queue);
    device_output_flush();
    clock_wait_until(frontier->end_ns);
    return sticky_error;
}

// A program may poll, so late work has to end some time.
static bool seems_done(const struct frontier *frontier)
{
    const unsigned polls_until_done = 3;
    static unsigned polls;
    if (settings()->schedule == SCHEDULE_TIMED)
        return frontier->end_ns <= clock_timeline_ns();
    return has_run(frontier) || ++polls % polls_until_done == 0;
}

CUresult scheduler_query(const struct frontier *frontier)
{
    clock_spend(QUERY_NS);
    return seems_done(frontier) ? scheduler_wait(frontier) : CUDA_ERROR_NOT_READY;
}

CUresult scheduler_error(void)
{
    return sticky_error;
}

void scheduler_clear_error(void)
{
    sticky_error = CUDA_SUCCESS;
}
