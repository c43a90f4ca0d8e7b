#include "collector/guard/io_ranges.h"

#include <errno.h>
#include <stdatomic.h>
#include <stddef.h>

#include "collector/hook/system_call.h"
#include "inject/macros.h"

enum {
    MAX_THREADS = 8192,
    RANGES = 8,
    // A signal handler runs at least this far down the stack, or on another stack.
    LEAST_SIGNAL_FRAME_BYTES = 1024,
    SAME_STACK_BYTES = 64 << 10,
};

// Only its thread writes to one. A range with the end 0 is free.
struct thread_ranges {
    _Alignas(64) atomic_uintptr_t ends[RANGES];
    atomic_uintptr_t starts[RANGES];
    uintptr_t stacks[RANGES];
    unsigned last_taken;
    atomic_int owner;
};

static struct thread_ranges threads[MAX_THREADS];
static atomic_uint thread_count;
static atomic_bool has_overflowed;
static THREAD_LOCAL struct thread_ranges *own;

static bool has_ended(int thread_id)
{
    return DIRECT_CALL(tgkill, DIRECT_CALL(getpid, 0), thread_id, 0) == -ESRCH;
}

static void release_all(struct thread_ranges *ranges)
{
    for (unsigned i = 0; i < RANGES; i++)
        atomic_store_explicit(&ranges->ends[i], 0, memory_order_relaxed);
}

// A thread makes system calls until its very end, so it cannot give its entry back. Each new thread looks at
// a few entries instead, which keeps the table within a small multiple of the living threads.
static struct thread_ranges *take_over_ended(int thread_id)
{
    const unsigned tries = 4;
    static atomic_uint cursor;
    unsigned count = thread_count;
    for (unsigned i = 0; i < tries && i < count; i++) {
        unsigned index = cursor % count;
        cursor =
            index + 1; // a running total, modulo a count that grows with it, can stay on the same entries
        struct thread_ranges *ranges = &threads[index];
        int owner = ranges->owner;
        if (owner != 0 && has_ended(owner) &&
            atomic_compare_exchange_strong(&ranges->owner, &owner, thread_id)) {
            release_all(ranges);
            return ranges;
        }
    }
    return NULL;
}

static struct thread_ranges *take_new(int thread_id)
{
    unsigned index = thread_count;
    while (index < MAX_THREADS && !atomic_compare_exchange_weak(&thread_count, &index, index + 1))
        continue;
    if (index == MAX_THREADS) {
        has_overflowed = true;
        return NULL;
    }
    threads[index].owner = thread_id;
    return &threads[index];
}

// A call that a handler interrupted goes on afterwards, unseen.
static bool is_over(uintptr_t its_stack, uintptr_t stack)
{
    return stack + LEAST_SIGNAL_FRAME_BYTES > its_stack && stack < its_stack + SAME_STACK_BYTES;
}

void io_ranges_begin_call(uintptr_t stack)
{
    if (!own && !has_overflowed) {
        int thread_id = (int)DIRECT_CALL(gettid, 0);
        struct thread_ranges *ended = take_over_ended(thread_id);
        own = ended ? ended : take_new(thread_id);
    }
    for (unsigned i = 0; own && i < RANGES; i++) {
        if (own->ends[i] != 0 && is_over(own->stacks[i], stack))
            atomic_store_explicit(&own->ends[i], 0, memory_order_relaxed);
    }
}

// A free range, or else one of an earlier call, each in its turn. RANGES if this call has them all.
static unsigned choose_range(uintptr_t stack)
{
    for (unsigned i = 0; i < RANGES; i++) {
        if (own->ends[i] == 0)
            return i;
    }
    for (unsigned i = 1; i <= RANGES; i++) {
        if (own->stacks[(own->last_taken + i) % RANGES] != stack)
            return (own->last_taken + i) % RANGES;
    }
    return RANGES;
}

static uintptr_t distance(uintptr_t one, uintptr_t other)
{
    return one > other ? one - other : other - one;
}

static unsigned nearest_range(uintptr_t address)
{
    unsigned nearest = 0;
    for (unsigned i = 1; i < RANGES; i++) {
        if (distance(own->ends[i], address) < distance(own->ends[nearest], address))
            nearest = i;
    }
    return nearest;
}

void io_ranges_add(uintptr_t stack, uintptr_t start, uintptr_t end)
{
    if (!own)
        return;
    unsigned index = choose_range(stack);
    if (index == RANGES) {
        index = nearest_range(start);
        start = own->starts[index] < start ? own->starts[index] : start;
        end = own->ends[index] > end ? own->ends[index] : end;
    }
    own->last_taken = index;
    own->stacks[index] = stack;
    atomic_store_explicit(&own->starts[index], start, memory_order_relaxed);
    own->ends[index] = end;
}

static bool has_overlap(const struct thread_ranges *ranges, uintptr_t start, uintptr_t end)
{
    for (unsigned i = 0; i < RANGES; i++) {
        if (ranges->ends[i] > start && ranges->starts[i] < end)
            return true;
    }
    return false;
}

bool io_ranges_overlap(uintptr_t start, uintptr_t end)
{
    if (own)
        release_all(own);
    for (unsigned i = 0; i < thread_count; i++) {
        int owner = threads[i].owner;
        if (has_overlap(&threads[i], start, end) && (!has_ended(owner) || threads[i].owner != owner))
            return true;
    }
    return has_overflowed;
}
