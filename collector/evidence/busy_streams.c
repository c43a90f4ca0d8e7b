#include "collector/evidence/busy_streams.h"

#include <pthread.h>
#include <sched.h>

#include "collector/spool/collector.h"

enum {
    SLOTS = 256,
    PATIENCE_NS = 50000000,
    MAX_TIMEOUTS = 2,
};

static _Atomic(CUstream) slots[SLOTS];
static atomic_uint used_slots;
static atomic_uint timeouts;

// Held while a stream is asked about, which its owner must not destroy or start to capture meanwhile.
static pthread_mutex_t asking = PTHREAD_MUTEX_INITIALIZER;
static atomic_uint interruptions;

// One handle stands for every thread's default stream, so no thread can ask about another's.
static atomic_uint threads_with_own_stream;
static THREAD_LOCAL bool has_own_stream;

void busy_streams_add(CUstream stream)
{
    if (stream == CU_STREAM_PER_THREAD && !has_own_stream) {
        has_own_stream = true;
        threads_with_own_stream++;
    }
    unsigned used = used_slots;
    for (unsigned i = 0; i < used; i++) {
        if (slots[i] == stream)
            return;
    }
    for (unsigned i = 0; i < SLOTS && timeouts < MAX_TIMEOUTS; i++) {
        CUstream empty = NULL;
        if (!atomic_compare_exchange_strong(&slots[i], &empty, stream))
            continue;
        while (used <= i && !atomic_compare_exchange_weak(&used_slots, &used, i + 1))
            continue;
        return;
    }
    timeouts = MAX_TIMEOUTS; // with a stream out of sight, no moment is known to be safe
}

static void remove_stream(CUstream stream)
{
    for (unsigned i = 0; i < used_slots; i++) {
        CUstream expected = stream;
        atomic_compare_exchange_strong(&slots[i], &expected, NULL);
    }
}

void busy_streams_remove(CUstream stream)
{
    pthread_mutex_lock(&asking);
    remove_stream(stream);
    pthread_mutex_unlock(&asking);
}

void busy_streams_interrupt(void)
{
    pthread_mutex_lock(&asking);
    interruptions++;
    pthread_mutex_unlock(&asking);
}

void busy_streams_clear(void)
{
    for (unsigned i = 0; i < used_slots; i++)
        slots[i] = NULL;
}

static bool is_blocking(CUstream stream)
{
    unsigned flags = CU_STREAM_NON_BLOCKING;
    cuda.cuStreamGetFlags(stream, &flags);
    return !(flags & CU_STREAM_NON_BLOCKING);
}

static bool run_in_turn(CUstream first, CUstream second)
{
    if (first == second)
        return true;
    return (first == CU_STREAM_LEGACY && is_blocking(second)) ||
           (second == CU_STREAM_LEGACY && is_blocking(first));
}

static bool runs_beside(unsigned slot, CUstream stream)
{
    CUstream other = slots[slot];
    if (!other || run_in_turn(stream, other))
        return false;
    if (cuda.cuStreamQuery(other) == CUDA_ERROR_NOT_READY)
        return true;
    remove_stream(other);
    return false;
}

bool busy_streams_drain_beside(CUstream stream)
{
    if (threads_with_own_stream > has_own_stream)
        return false;
    unsigned interruptions_before = interruptions;
    uint64_t deadline_ns = clock_now_ns() + PATIENCE_NS;
    for (unsigned slot = 0; slot < used_slots && timeouts < MAX_TIMEOUTS;) {
        pthread_mutex_lock(&asking);
        bool is_interrupted = interruptions != interruptions_before;
        bool is_busy = !is_interrupted && runs_beside(slot, stream);
        pthread_mutex_unlock(&asking);
        bool is_late = is_busy && clock_now_ns() > deadline_ns;
        timeouts += is_late;
        if (is_interrupted || is_late)
            return false;
        if (is_busy)
            sched_yield();
        else
            slot++;
    }
    return timeouts < MAX_TIMEOUTS;
}
