#include "collector/session/steady_loops.h"

#include <pthread.h>

#include "collector/session/activity.h"
#include "collector/session/work_shapes.h"

// A pause and its end cost 15 µs together, as much as timing a dozen calls.
enum {
    CALLS_AFTER_A_CHANGE = 32,
    CALLS_IN_A_SAMPLE = 128,
    CALLS_IN_A_PAUSE =
        2033, // with a sample a prime, so samples do not fall in step with a program's own period
    SLOWEST_CALL_NS = 60000, // on average. A slower loop loses too little to timing
};

static atomic_bool may_pause;
static pthread_mutex_t switching = PTHREAD_MUTEX_INITIALIZER;
static atomic_uint switch_count;     // odd in a pause
static atomic_uint open_timed_calls; // that must not lose their times to another thread's pause
static atomic_uint_fast64_t last_stream;

// Of the pause, or of the row of timed calls. Threads may race for these, which only changes its length.
static atomic_int calls_left;
static atomic_uint_fast64_t deadline_ns;

static THREAD_LOCAL struct {
    unsigned switch_count;
    bool is_steady;
    bool needs_times;
} open_call;

void steady_loops_allow_pauses(void)
{
    may_pause = true;
}

static bool is_paused(void)
{
    return switch_count % 2 != 0;
}

static void begin_stretch(int calls, uint64_t now_ns)
{
    atomic_store_explicit(&calls_left, calls, memory_order_relaxed);
    atomic_store_explicit(&deadline_ns, now_ns + (uint64_t)calls * SLOWEST_CALL_NS, memory_order_relaxed);
}

static void time_next(int calls, uint64_t now_ns)
{
    begin_stretch(calls, now_ns);
    if (!is_paused())
        return;
    pthread_mutex_lock(&switching);
    if (is_paused()) {
        activity_resume();
        switch_count++;
    }
    pthread_mutex_unlock(&switching);
}

// A call that needs its times first counts itself and then looks for a pause, so one of the two sees the
// other.
static void pause_timing(uint64_t now_ns)
{
    pthread_mutex_lock(&switching);
    if (!is_paused()) {
        switch_count++;
        if (open_timed_calls == 0 && activity_pause())
            begin_stretch(CALLS_IN_A_PAUSE, now_ns);
        else
            switch_count++;
    }
    pthread_mutex_unlock(&switching);
}

static void before_steady_work(uint64_t now_ns)
{
    int left = atomic_load_explicit(&calls_left, memory_order_relaxed);
    atomic_store_explicit(&calls_left, left - 1, memory_order_relaxed);
    bool is_late = now_ns > deadline_ns;
    if (left > 0 && !is_late)
        return;
    if (is_paused())
        time_next(CALLS_IN_A_SAMPLE, now_ns);
    else if (is_late || !work_shapes_are_current())
        time_next(CALLS_AFTER_A_CHANGE, now_ns);
    else
        pause_timing(now_ns);
}

static void before_other_work(uint64_t now_ns)
{
    open_call.needs_times = true;
    open_timed_calls++;
    time_next(CALLS_AFTER_A_CHANGE, now_ns);
}

// What runs beside what cannot be estimated, so work in several streams is always timed.
static bool stays_in_stream(const struct thread_state *thread, const struct spool_event *event)
{
    uint64_t owner = event->stream == SPOOL_PER_THREAD_STREAM ? thread->tid : 0;
    uint64_t stream = event->stream ^ owner << 8 ^ (uint64_t)event->context << 48;
    bool stays = stream == last_stream;
    if (!stays)
        atomic_store_explicit(&last_stream, stream, memory_order_relaxed);
    return stays;
}

static void before_shaped_work(const struct thread_state *thread, struct call *call, uint64_t now_ns)
{
    struct spool_event *event = call->event;
    event->shape = work_shape_of(call);
    open_call.is_steady = stays_in_stream(thread, event) && work_shape_is_steady(event->shape);
    if (open_call.is_steady)
        before_steady_work(now_ns);
    else
        before_other_work(now_ns);
    open_call.switch_count = switch_count;
    if (!open_call.is_steady || open_call.switch_count % 2 == 0)
        work_shapes_expect(event->shape, event->correlation);
}

void steady_loops_before_call(const struct thread_state *thread, struct call *call, uint64_t now_ns)
{
    if (!may_pause || call->event->stack_key == 0 || call->event->flags & EVENT_CAPTURED)
        return;
    switch (call->event->operation) {
    case OP_LAUNCH:
    case OP_COPY:
    case OP_MEMSET:
        before_shaped_work(thread, call, now_ns);
        break;
    // Only the times of the work after these show how long they held their stream up.
    case OP_GRAPH_LAUNCH:
    case OP_HOST_FUNCTION:
    case OP_STREAM_WORK:
    case OP_STREAM_JOIN:
    case OP_STREAM_HOLD:
    case OP_CONTEXT_JOIN:
    case OP_UNKNOWN:
        before_other_work(now_ns);
        break;
    case OP_MODULE_UNLOAD:
        work_shapes_forget();
        break;
    default:
        break;
    }
}

// Another thread may have begun a pause during the call.
void steady_loops_after_call(struct call *call)
{
    if (open_call.needs_times)
        open_timed_calls--;
    if (open_call.is_steady)
        call->event->met_pause = open_call.switch_count % 2 != 0 || open_call.switch_count != switch_count;
    open_call.needs_times = false;
    open_call.is_steady = false;
}
