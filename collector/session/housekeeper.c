#include "collector/session/housekeeper.h"

#include <linux/futex.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <time.h>
#include <unistd.h>

#include "collector/evidence/device_check.h"
#include "collector/guard/host_events.h"
#include "collector/guard/watchpoint.h"
#include "collector/hook/system_call.h"
#include "collector/session/activity.h"
#include "collector/session/window.h"
#include "inject/cupti_subscription.h"
#include "inject/next_symbol.h"

enum {
    PERIOD_NS = 100000000,
    PATIENCE_NS = 500000000,
    NAP_NS = 200000,
};

static pthread_t keeper;
static atomic_int keepers_process; // or 0 without a thread
static atomic_int has_bell_rung;
static atomic_bool should_stop;
static atomic_bool should_force;

static void detach(void)
{
    static atomic_bool is_detached;
    if (atomic_exchange(&is_detached, true))
        return;
    cupti_subscription_stop();
    activity_stop();
    host_events_access_for_call(0, UINTPTR_MAX, TOUCH_READ | TOUCH_WRITE | TOUCH_UNCERTAIN);
}

// A futex, since a signal handler may ring, and a semaphore can wait by the steady clock only from glibc 2.30
// on.
static void ring_bell(void)
{
    has_bell_rung = true;
    DIRECT_CALL(futex, (uintptr_t)&has_bell_rung, FUTEX_WAKE_PRIVATE, 1);
}

static void sleep_a_period(void)
{
    const struct timespec period = {.tv_nsec = PERIOD_NS};
    DIRECT_CALL(futex, (uintptr_t)&has_bell_rung, FUTEX_WAIT_PRIVATE, false, (uintptr_t)&period);
    has_bell_rung = false;
}

static void *keep_house(void *unused)
{
    inside_collector = true;
    struct thread_state *thread = thread_state_get();
    watchpoints_prepare();
    for (sleep_a_period(); thread && !should_stop; sleep_a_period()) {
        bool is_forced = should_force;
        if (window_is_over())
            detach();
        device_check_collect(thread);
        activity_flush(is_forced);
        if (is_forced)
            should_force = false;
    }
    return unused;
}

// The program's signals are not for this thread.
void housekeeper_start(void)
{
    sigset_t all;
    sigset_t before;
    sigfillset(&all);
    sigdelset(&all, SIGSEGV);
    NEXT(pthread_sigmask)(SIG_SETMASK, &all, &before);
    if (pthread_create(&keeper, NULL, keep_house, NULL) == 0)
        keepers_process = getpid();
    NEXT(pthread_sigmask)(SIG_SETMASK, &before, NULL);
}

// The child of a vfork shares our memory, and has no such thread.
void housekeeper_flush_now(void)
{
    if (keepers_process != getpid())
        return;
    struct interruption interruption = collector_enter();
    uint64_t deadline_ns = clock_now_ns() + PATIENCE_NS;
    should_force = true;
    ring_bell();
    while (should_force && clock_now_ns() < deadline_ns)
        nanosleep(&(struct timespec){.tv_nsec = NAP_NS}, NULL);
    collector_leave(interruption);
}

void housekeeper_stop(void)
{
    if (atomic_exchange(&keepers_process, 0) != getpid())
        return;
    should_stop = true;
    ring_bell();
    pthread_join(keeper, NULL);
}

void housekeeper_give_way(const char *function)
{
    if (!collector.recording || inside_collector)
        return;
    char message[256];
    struct interruption interruption = collector_enter();
    snprintf(message, sizeof message,
             "the program started a profiler of its own (it called %s), and CUPTI serves only one: "
             "the recording ends there; turn that profiler off to record the rest",
             function);
    if (!window_is_over())
        thread_write_note(0, message);
    window_close();
    housekeeper_stop();
    detach();
    activity_flush(true);
    collector.recording = false;
    collector_leave(interruption);
}
