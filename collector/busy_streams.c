#include "collector/busy_streams.h"

#include <sched.h>

#include "collector/collector.h"

enum {
    SLOTS = 256,
    PATIENCE_NS = 50000000,
    MAX_TIMEOUTS = 2,
};

static _Atomic(CUstream) slots[SLOTS];
static atomic_uint used_slots;
static atomic_uint timeouts;

void busy_streams_add(CUstream stream)
{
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

void busy_streams_remove(CUstream stream)
{
    for (unsigned i = 0; i < used_slots; i++) {
        CUstream expected = stream;
        atomic_compare_exchange_strong(&slots[i], &expected, NULL);
    }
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

static bool drain(CUstream stream, uint64_t deadline_ns)
{
    while (cuda.cuStreamQuery(stream) == CUDA_ERROR_NOT_READY) {
        if (clock_now_ns() > deadline_ns)
            return false;
        sched_yield();
    }
    busy_streams_remove(stream);
    return true;
}

bool busy_streams_drain_beside(CUstream stream)
{
    uint64_t deadline_ns = clock_now_ns() + PATIENCE_NS;
    for (unsigned i = 0; i < used_slots && timeouts < MAX_TIMEOUTS; i++) {
        CUstream other = slots[i];
        if (other && !run_in_turn(stream, other) && !drain(other, deadline_ns)) {
            timeouts++;
            return false;
        }
    }
    return timeouts < MAX_TIMEOUTS;
}
