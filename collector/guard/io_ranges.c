#include "collector/guard/io_ranges.h"

#include "collector/spool/collector.h"

enum {
    SLOTS = 256
};

// A thread that is cancelled in its call leaves a slot taken, which only keeps those pages unguarded.
static struct {
    _Atomic(struct io_call *) owner;
    atomic_uintptr_t start;
    atomic_uintptr_t end;
} slots[SLOTS];
static atomic_uint used_slots;
static atomic_uint overflowed_calls;

void io_ranges_add(struct io_call *call, uintptr_t address, size_t bytes)
{
    if (!collector.recording || call->overflowed)
        return;
    for (unsigned i = 0; i < SLOTS; i++) {
        struct io_call *nobody = NULL;
        if (slots[i].owner || !atomic_compare_exchange_strong(&slots[i].owner, &nobody, call))
            continue;
        unsigned used = used_slots;
        while (used <= i && !atomic_compare_exchange_weak(&used_slots, &used, i + 1))
            continue;
        atomic_store_explicit(&slots[i].start, address, memory_order_relaxed);
        slots[i].end = address + bytes;
        call->has_slots = true;
        return;
    }
    call->overflowed = true;
    overflowed_calls++;
}

void io_ranges_release(struct io_call *call)
{
    for (unsigned i = 0; call->has_slots && i < used_slots; i++) {
        if (slots[i].owner != call)
            continue;
        atomic_store_explicit(&slots[i].end, 0, memory_order_relaxed);
        atomic_store_explicit(&slots[i].owner, NULL, memory_order_release);
    }
    if (call->overflowed)
        overflowed_calls--;
}

bool io_ranges_overlap(uintptr_t start, uintptr_t end)
{
    for (unsigned i = 0; i < used_slots; i++) {
        if (slots[i].end > start && slots[i].start < end)
            return true;
    }
    return overflowed_calls > 0;
}
