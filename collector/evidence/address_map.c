// A sorted array under a sequence lock: readers try again if a writer was at work. The array never moves, and
// only the part in use takes memory.
#include "collector/evidence/address_map.h"

#include <string.h>

#include "collector/spool/collector.h"
#include "inject/spin_lock.h"

enum {
    CAPACITY = 1 << 19
};

static struct allocation entries[CAPACITY];
static atomic_size_t count;
static atomic_uint sequence; // odd while a writer is at work
static struct spin_lock writer_lock;

static void begin_change(void)
{
    spin_lock(&writer_lock);
    sequence++;
}

static void end_change(void)
{
    sequence++;
    spin_unlock(&writer_lock);
}

RACES_BY_DESIGN static size_t first_ending_after(uintptr_t address)
{
    size_t low = 0;
    size_t high = count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (entries[middle].end <= address)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static void remove_at(size_t index)
{
    memmove(&entries[index], &entries[index + 1], (count - index - 1) * sizeof entries[0]);
    count--;
}

bool address_map_insert(const struct allocation *allocation)
{
    begin_change();
    size_t index = first_ending_after(allocation->start);
    while (index < count && entries[index].start < allocation->end)
        remove_at(index);
    bool has_room = count < CAPACITY;
    if (has_room) {
        memmove(&entries[index + 1], &entries[index], (count - index) * sizeof entries[0]);
        entries[index] = *allocation;
        count++;
    }
    end_change();
    return has_room;
}

void address_map_remove(uintptr_t start)
{
    begin_change();
    size_t index = first_ending_after(start);
    if (index < count && entries[index].start == start)
        remove_at(index);
    end_change();
}

bool address_map_mark(uintptr_t start, enum allocation_mark mark)
{
    begin_change();
    size_t index = first_ending_after(start);
    bool is_new = index < count && entries[index].start == start && !(entries[index].marks & mark);
    if (is_new)
        entries[index].marks |= mark;
    end_change();
    return is_new;
}

// Copies the first entry that ends after the address, or with `steps_back` one before that.
RACES_BY_DESIGN static bool read_entry(uintptr_t address, size_t steps_back, struct allocation *found)
{
    for (;;) {
        unsigned before = atomic_load_explicit(&sequence, memory_order_acquire);
        size_t index = first_ending_after(address) - steps_back;
        bool exists = index < count;
        if (exists)
            *found = entries[index];
        atomic_thread_fence(memory_order_acquire);
        if (before % 2 == 0 && atomic_load_explicit(&sequence, memory_order_relaxed) == before)
            return exists;
        sched_yield();
    }
}

bool address_map_next(uintptr_t address, struct allocation *found)
{
    return read_entry(address, 0, found);
}

bool address_map_previous(uintptr_t address, struct allocation *found)
{
    return read_entry(address, 1, found);
}

bool address_map_find(uintptr_t address, struct allocation *found)
{
    return address_map_next(address, found) && found->start <= address;
}

bool address_map_find_kind(uintptr_t address, enum memory_kind *kind)
{
    struct allocation allocation;
    if (!address_map_find(address, &allocation))
        return false;
    *kind = allocation.kind;
    return true;
}
