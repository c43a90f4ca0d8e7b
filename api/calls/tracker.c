#include "api/calls/tracker.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <sys/queue.h>
#include <time.h>
#include <unistd.h>

#include "api/calls/issued_work.h"
#include "api/calls/lanes.h"
#include "api/calls/open_waits.h"
#include "inject/thread_id.h"

enum {
    SECOND_NS = 1000000000
};

struct tracked_thread {
    LIST_ENTRY(tracked_thread) link;
    struct batch_filler filler;
    // Only the thread itself touches these.
    unsigned session_of_call; // 0 outside a call
    struct batch_entry entry;
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t has_news = PTHREAD_COND_INITIALIZER;
static pthread_cond_t became_urgent;
static pthread_cond_t round_ended = PTHREAD_COND_INITIALIZER;
static LIST_HEAD(, tracked_thread) threads;
static pthread_key_t thread_key;
static _Thread_local struct tracked_thread *this_thread;
static atomic_uint session;
static bool is_closed;
static uint64_t last_call;
static uint64_t lost_gpu_records;
// In a round, the delivering thread takes the queue and delivers it.
static uint64_t begun_rounds;
static uint64_t ended_rounds;
static uint64_t last_awaited_round;

static void time_pauses_by_steady_clock(void)
{
    pthread_condattr_t attributes;
    pthread_condattr_init(&attributes);
    pthread_condattr_setclock(&attributes, CLOCK_MONOTONIC);
    pthread_cond_init(&became_urgent, &attributes);
    pthread_condattr_destroy(&attributes);
}

uint64_t tracker_now_ns(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (uint64_t)now.tv_sec * SECOND_NS + (uint64_t)now.tv_nsec;
}

unsigned tracker_session(void)
{
    return session;
}

static void await_delivery(void)
{
    uint64_t last_round = begun_rounds + batches_are_queued();
    last_awaited_round = last_round;
    pthread_cond_signal(&has_news);
    pthread_cond_signal(&became_urgent);
    while (ended_rounds < last_round)
        pthread_cond_wait(&round_ended, &lock);
}

static void cut_all_batches(void)
{
    for (struct tracked_thread *thread = LIST_FIRST(&threads); thread; thread = LIST_NEXT(thread, link))
        batches_cut(&thread->filler);
}

static void end_thread(void *unused)
{
    (void)unused;
    struct tracked_thread *thread = this_thread;
    if (!thread)
        return;
    this_thread = NULL;
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, NULL); // or it could end while it holds the lock
    pthread_mutex_lock(&lock);
    LIST_REMOVE(thread, link);
    for (uint32_t context = 0; context < OWN_STREAMS; context++)
        lanes_forget(call_facts_own_stream(context));
    batches_cut(&thread->filler);
    await_delivery();
    pthread_mutex_unlock(&lock);
    free(thread);
}

static struct tracked_thread *add_this_thread(void)
{
    struct tracked_thread *thread = calloc(1, sizeof *thread);
    if (!thread || pthread_setspecific(thread_key, thread) != 0) {
        free(thread);
        return NULL;
    }
    thread->filler.thread_id = (uint64_t)thread_id_get();
    pthread_mutex_lock(&lock);
    LIST_INSERT_HEAD(&threads, thread, link);
    pthread_mutex_unlock(&lock);
    this_thread = thread;
    return thread;
}

bool tracker_prepare(size_t batch_size)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    static bool has_key;
    pthread_once(&once, time_pauses_by_steady_clock);
    if (!has_key)
        has_key = pthread_key_create(&thread_key, end_thread) == 0;
    pthread_mutex_lock(&lock);
    batches_set_size(batch_size);
    lost_gpu_records = 0;
    is_closed = false;
    bool has_table = issued_work_init();
    pthread_mutex_unlock(&lock);
    return has_key && has_table;
}

void tracker_open(void)
{
    static unsigned last_session;
    pthread_mutex_lock(&lock);
    session = ++last_session;
    pthread_mutex_unlock(&lock);
}

void tracker_close(void)
{
    pthread_mutex_lock(&lock);
    session = 0;
    is_closed = true;
    cut_all_batches();
    pthread_cond_signal(&has_news);
    pthread_cond_signal(&became_urgent);
    pthread_mutex_unlock(&lock);
}

void tracker_clear(void)
{
    pthread_mutex_lock(&lock);
    lanes_clear();
    issued_work_free();
    open_waits_clear();
    pthread_mutex_unlock(&lock);
}

void tracker_abandon_in_child(void)
{
    session = 0;
    this_thread = NULL;
}

// A call of no particular class may turn out to end its context, and then waits as a free does.
static void open_wait(struct batch_entry *entry, const struct call_facts *facts, uint64_t number)
{
    if (facts->awaits == AWAITS_NOTHING && (facts->operation != OP_OTHER || facts->context == 0))
        return;
    struct frontier awaited = lanes_awaited(facts, number);
    if (open_waits_add(number, tracker_now_ns(), &awaited))
        entry->open_wait = number;
}

static void enter_lanes(const struct call_facts *facts, uint64_t number)
{
    if (operation_is_queued(facts->operation)) {
        struct work_place place = lanes_add(facts, number);
        if (!issued_work_add(facts->correlation, &place, facts->operation == OP_LAUNCH))
            lost_gpu_records++;
    } else if (facts->operation == OP_STREAM_DESTROY) {
        lanes_forget(facts->stream);
    } else if (facts->operation == OP_EVENT_DESTROY) {
        lanes_forget(facts->event);
    }
}

// The call is entered before it runs, since its work and that of others may be reported before it returns.
void tracker_begin_call(const struct call_facts *facts, const char *name, const char *driver_name)
{
    struct tracked_thread *thread = this_thread ? this_thread : add_this_thread();
    if (!thread)
        return;
    thread->entry = (struct batch_entry){
        .call = {.name = name, .driver_name = driver_name},
        .is_explicit_wait = facts->is_explicit_wait,
        .did_not_wait = facts->awaits == AWAITS_NOTHING,
    };
    pthread_mutex_lock(&lock);
    thread->session_of_call = session;
    if (session != 0) {
        uint64_t number = ++last_call;
        open_wait(&thread->entry, facts, number);
        enter_lanes(facts, number);
    }
    pthread_mutex_unlock(&lock);
    thread->entry.call.start_ns = tracker_now_ns();
}

// True if that queued a batch.
static bool keep_call(struct tracked_thread *thread)
{
    if (thread->entry.open_wait != 0 && !thread->entry.did_not_wait)
        open_waits_note_return(thread->entry.open_wait);
    return batches_add(&thread->filler, &thread->entry);
}

void tracker_end_call(bool has_succeeded)
{
    uint64_t end_ns = tracker_now_ns();
    struct tracked_thread *thread = this_thread;
    if (!thread || thread->session_of_call == 0)
        return;
    thread->entry.call.duration_ns = end_ns - thread->entry.call.start_ns;
    thread->entry.did_not_wait |= !has_succeeded;
    pthread_mutex_lock(&lock);
    bool has_queued = thread->session_of_call == session && keep_call(thread);
    pthread_mutex_unlock(&lock);
    thread->session_of_call = 0;
    if (has_queued)
        pthread_cond_signal(&has_news);
}

// A context is made inside whichever runtime function comes first, which is not to blame for that time.
void tracker_note_new_context(void)
{
    if (this_thread)
        this_thread->entry.call.name = this_thread->entry.call.driver_name;
}

void tracker_note_ending_context(uint32_t context)
{
    if (this_thread)
        this_thread->entry.did_not_wait = false;
    pthread_mutex_lock(&lock);
    lanes_forget_context(context);
    pthread_mutex_unlock(&lock);
}

void tracker_flush(void)
{
    pthread_mutex_lock(&lock);
    cut_all_batches();
    await_delivery();
    pthread_mutex_unlock(&lock);
}

void tracker_note_work(uint32_t correlation, uint64_t start_ns, uint64_t end_ns)
{
    pthread_mutex_lock(&lock);
    const struct work_place *place = issued_work_report(correlation);
    if (place)
        open_waits_note_work(place, start_ns, end_ns);
    pthread_mutex_unlock(&lock);
}

void tracker_note_untimed_work(uint32_t correlation, uint64_t running_ns)
{
    pthread_mutex_lock(&lock);
    const struct work_place *place = issued_work_report(correlation);
    if (place && !open_waits_note_untimed_work(place, running_ns))
        lost_gpu_records++;
    pthread_mutex_unlock(&lock);
}

void tracker_note_dropped_records(uint64_t count)
{
    pthread_mutex_lock(&lock);
    lost_gpu_records += count;
    pthread_mutex_unlock(&lock);
}

struct batch *tracker_next_batches(void)
{
    pthread_mutex_lock(&lock);
    ended_rounds = begun_rounds;
    pthread_cond_broadcast(&round_ended);
    while (!is_closed && !batches_are_queued())
        pthread_cond_wait(&has_news, &lock);
    struct batch *batches = batches_take();
    begun_rounds += batches != NULL;
    pthread_mutex_unlock(&lock);
    return batches;
}

void tracker_settle(struct batch *batch)
{
    pthread_mutex_lock(&lock);
    batches_settle(batch);
    batch->shown.lost_gpu_records = lost_gpu_records;
    pthread_mutex_unlock(&lock);
}

static bool is_urgent(void)
{
    return is_closed || ended_rounds < last_awaited_round || batches_pile_up();
}

bool tracker_pause(uint64_t duration_ns)
{
    uint64_t until_ns = tracker_now_ns() + duration_ns;
    struct timespec until = {(time_t)(until_ns / SECOND_NS), (long)(until_ns % SECOND_NS)};
    pthread_mutex_lock(&lock);
    if (!is_urgent())
        pthread_cond_timedwait(&became_urgent, &lock, &until);
    bool has_time = !is_urgent();
    pthread_mutex_unlock(&lock);
    return has_time;
}
