#include "api/calls/delivery.h"

#include <pthread.h>
#include <signal.h>
#include <stdlib.h>

#include "api/calls/subscription.h"
#include "api/calls/tracker.h"
#include "api/calls/work_records.h"
#include "inject/macros.h"

enum {
    RETRY_NS = 5000000,
    PATIENCE_NS = 2000000000,
};

static struct receiver {
    cuadvise_batch_callback *callback;
    void *user_data;
} receiver;

static pthread_t thread;
static _Thread_local bool is_delivering;

// Force costs later calls their exact waiting time, so it is used only when the batch cannot wait.
static uint64_t collect_until(uint64_t needed_ns)
{
    uint64_t complete_until_ns = work_records_collect();
    for (bool has_time = true; has_time && complete_until_ns < needed_ns;) {
        has_time = tracker_now_ns() - needed_ns < PATIENCE_NS && tracker_pause(RETRY_NS);
        complete_until_ns = work_records_collect();
    }
    return complete_until_ns < needed_ns ? work_records_collect_by_force() : complete_until_ns;
}

// The work that a call waited for had ended when it returned.
static void deliver(struct batch *batches)
{
    uint64_t complete_until_ns = work_records_pile_up() ? work_records_collect_by_force() : 0;
    while (batches) {
        struct batch *batch = batches;
        batches = batch->next;
        if (complete_until_ns < batch->last_wait_end_ns)
            complete_until_ns = collect_until(batch->last_wait_end_ns);
        tracker_settle(batch);
        receiver.callback(&batch->shown, receiver.user_data);
        free(batch);
    }
}

static void *deliver_until_closed(void *unused)
{
    is_delivering = true;
    subscription_ignore_this_thread();
    pthread_setname_np(pthread_self(), "cuadvise-calls");
    for (struct batch *batches; (batches = tracker_next_batches());)
        deliver(batches);
    return unused;
}

// The thread inherits the mask, and so takes none of the signals that the program expects on its own threads.
static bool create_thread(void)
{
    static const int faults[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL};
    sigset_t blocked;
    sigset_t programs_mask;
    sigfillset(&blocked);
    for (size_t i = 0; i < COUNT_OF(faults); i++)
        sigdelset(&blocked, faults[i]);
    pthread_sigmask(SIG_SETMASK, &blocked, &programs_mask);
    bool has_started = pthread_create(&thread, NULL, deliver_until_closed, NULL) == 0;
    pthread_sigmask(SIG_SETMASK, &programs_mask, NULL);
    return has_started;
}

bool delivery_start(cuadvise_batch_callback *callback, void *user_data, size_t batch_size)
{
    receiver = (struct receiver){callback, user_data};
    if (!tracker_prepare(batch_size) || !create_thread())
        return false;
    tracker_open();
    return true;
}

void delivery_finish(void)
{
    tracker_close();
    pthread_join(thread, NULL);
}

bool delivery_is_this_thread(void)
{
    return is_delivering;
}
