// Threads that are cancelled while the collector is at work on them. This file is compiled with -fexceptions,
// so that its clean-ups need unwinding, as destructors do.
#include <link.h>
#include <pthread.h>
#include <stdatomic.h>
#include <sys/mman.h>
#include <time.h>

#include <nvtx3/nvToolsExt.h>

#include "scenario.h"

static int ends[2];
static void (*work)(void);
static atomic_bool is_at_work;
static atomic_bool has_cleaned_up;

static void clean_up(const int *unused)
{
    (void)unused;
    has_cleaned_up = true;
}

static void *work_until_cancelled(void *unused)
{
    __attribute__((cleanup(clean_up), unused)) const int scope = 0;
    is_at_work = true;
    for (;;)
        work();
    return unused;
}

static pthread_t start_thread(void (*function)(void))
{
    pthread_t thread;
    work = function;
    is_at_work = false;
    has_cleaned_up = false;
    REQUIRE(pthread_create(&thread, NULL, work_until_cancelled, NULL) == 0);
    return thread;
}

static void join_cancelled(pthread_t thread)
{
    void *result;
    REQUIRE(pthread_join(thread, &result) == 0 && result == PTHREAD_CANCELED);
    REQUIRE(has_cleaned_up);
}

static void cancel_at_many_moments(void (*function)(void))
{
    const unsigned longest_delay_us = 300;
    for (unsigned round = 0; goes_on(round, 1000); round++) {
        guard_pinned(round);
        pthread_t thread = start_thread(function);
        usleep(round % longest_delay_us);
        REQUIRE(pthread_cancel(thread) == 0);
        join_cancelled(thread);
    }
}

static void wait_for_a_word(void)
{
    REQUIRE(read(ends[0], &pinned[1], sizeof *pinned) == sizeof *pinned);
}

static void write_nothing(void)
{
    REQUIRE(write(ends[1], pinned, 0) == 0);
}

SCENARIO(cancelled_calls)
{
    REQUIRE(pipe(ends) == 0);
    cancel_at_many_moments(wait_for_a_word);
    cancel_at_many_moments(write_nothing);
}

static int start_and_cancel(struct dl_phdr_info *library, size_t size, void *thread)
{
    (void)library;
    (void)size;
    *(pthread_t *)thread = start_thread(wait_for_a_word);
    while (!is_at_work)
        usleep(1000);
    usleep(30000);
    REQUIRE(pthread_cancel(*(pthread_t *)thread) == 0);
    usleep(10000);
    return 1;
}

// The loader's lock keeps the reader in the middle of taking its stack.
SCENARIO(cancelled_within_the_collector)
{
    REQUIRE(pipe(ends) == 0);
    for (unsigned round = 0; round < ROUNDS; round++) {
        pthread_t thread;
        guard_pinned(round);
        dl_iterate_phdr(start_and_cancel, &thread);
        join_cancelled(thread);
    }
}

static void (*step)(void);
static atomic_bool has_taken_step;

static void take_step_though_cancelled(void)
{
    REQUIRE(pthread_cancel(pthread_self()) == 0);
    step();
    has_taken_step = true;
    pthread_testcancel();
}

// A thread's first record opens a file, and open() is a cancellation point.
static void require_no_cancellation_point(void (*function)(void))
{
    step = function;
    has_taken_step = false;
    guard_pinned(1);
    join_cancelled(start_thread(take_step_though_cancelled));
    REQUIRE(has_taken_step);
}

static void touch(void)
{
    sink = pinned[0];
}

static void fill_in_a_system_call(void)
{
    REQUIRE(getcwd((char *)pinned, BYTES));
}

static void set_rights(void)
{
    REQUIRE(mprotect(pinned, BYTES, PROT_READ | PROT_WRITE) == 0);
}

static void mark_a_range(void)
{
    nvtxRangePushA("range");
    nvtxRangePop();
}

static void launch_and_read_the_clock(void)
{
    REQUIRE(cuCtxSetCurrent(context) == CUDA_SUCCESS);
    guard_pinned(2);
    REQUIRE(time(NULL) > 0);
}

static void end_process(void)
{
    _exit(0);
}

SCENARIO(pending_cancellation)
{
    mark_a_range();
    require_no_cancellation_point(touch);
    require_no_cancellation_point(fill_in_a_system_call);
    require_no_cancellation_point(set_rights);
    require_no_cancellation_point(mark_a_range);
}

// A real driver may have cancellation points of its own.
SCENARIO(pending_cancellation_in_cuda)
{
    require_no_cancellation_point(launch_and_read_the_clock);
    require_no_cancellation_point(end_process);
}
