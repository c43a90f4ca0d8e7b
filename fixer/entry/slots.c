#include "fixer/entry/slots.h"

#include <string.h>

#include "inject/spin_lock.h"

#define NAMED_SLOT(name) {#name},

struct slot slots[SLOT_COUNT] = {HOST_NAMES(NAMED_SLOT, NAMED_SLOT) DRIVER_NAMES(NAMED_SLOT)};

static size_t slot_count = FIRST_SPARE_SLOT;

static bool is_same(const struct slot *first, const struct slot *second)
{
    return first->function == second->function && first->is_by_version == second->is_by_version &&
           (!first->is_by_version || first->has_per_thread_default == second->has_per_thread_default) &&
           strcmp(first->name, second->name) == 0;
}

static size_t find_or_add(const struct slot *wanted)
{
    size_t index = FIRST_SPARE_SLOT;
    while (index < slot_count && !is_same(&slots[index], wanted))
        index++;
    if (index < slot_count || index == SLOT_COUNT)
        return index;
    slots[index].name = strdup(wanted->name);
    slots[index].function = wanted->function;
    slots[index].is_by_version = wanted->is_by_version;
    slots[index].row = wanted->row;
    slots[index].has_per_thread_default = wanted->has_per_thread_default;
    return slots[index].name ? slot_count++ : SLOT_COUNT;
}

void *slots_wrap(const struct slot *wanted)
{
    static struct spin_lock lock;
    spin_lock(&lock);
    size_t index = find_or_add(wanted);
    spin_unlock(&lock);
    return index < SLOT_COUNT ? stub_of(index) : NULL;
}

struct slot *slot_of_stub(const void *address)
{
    uintptr_t index = ((uintptr_t)address - (uintptr_t)first_stub) / STUB_BYTES;
    return index < SLOT_COUNT ? &slots[index] : NULL;
}
