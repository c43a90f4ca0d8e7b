#include "collector/evidence/constant_memory.h"

#include <stdatomic.h>
#include <string.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

#include "inject/macros.h"
#include "inject/spin_lock.h"

enum {
    CONSTANT_NAME_SLOTS = 4093,
    WRITABLE_NAME_SLOTS = 65521,
    VARIABLE_SLOTS = 1021,
};

// The last upload to a variable. Names and variables that share a slot only cost a check on the device.
struct known_bytes {
    uint64_t address;
    uint64_t bytes;
    uint64_t hash[2];
    uint64_t epoch;
};

static atomic_uint_fast64_t constant_names[CONSTANT_NAME_SLOTS];
static atomic_bool writable_names[WRITABLE_NAME_SLOTS];
static atomic_bool has_unread_module;

static struct spin_lock lock;
static struct known_bytes variables[VARIABLE_SLOTS];
static atomic_uint_fast64_t epoch; // changes when any of them may have
static atomic_bool has_constants;
static atomic_bool has_unloaded; // other variables may now lie at the addresses that we know
static THREAD_LOCAL struct known_bytes open_upload;

static uint64_t key_of(const char *name)
{
    return XXH3_64bits(name, strlen(name));
}

void constant_memory_note_variable(const char *name, bool is_constant)
{
    if (!name)
        has_unread_module = true;
    else if (is_constant)
        constant_names[key_of(name) % CONSTANT_NAME_SLOTS] = key_of(name);
    else
        writable_names[key_of(name) % WRITABLE_NAME_SLOTS] = true;
}

bool constant_memory_has_name(const char *name)
{
    uint64_t key = key_of(name);
    bool is_constant = !has_unread_module && constant_names[key % CONSTANT_NAME_SLOTS] == key &&
                       !writable_names[key % WRITABLE_NAME_SLOTS];
    if (is_constant)
        has_constants = true;
    return is_constant;
}

// A kernel that has the address of one could write to it after all.
static struct known_bytes *variable_at(uintptr_t address)
{
    struct allocation allocation;
    if (has_unloaded || !address_map_find(address, &allocation) ||
        (allocation.marks & (MARK_CONSTANT | MARK_PUBLISHED | MARK_PASSED)) != MARK_CONSTANT)
        return NULL;
    return &variables[allocation.start % VARIABLE_SLOTS];
}

bool constant_memory_holds(const struct spool_touch *destination, const uint64_t hash[2])
{
    struct known_bytes *known = variable_at(destination->address);
    if (!known)
        return false;
    open_upload = (struct known_bytes){destination->address, destination->bytes, {hash[0], hash[1]}, epoch};
    spin_lock(&lock);
    bool holds = memcmp(known, &open_upload, sizeof *known) == 0;
    spin_unlock(&lock);
    return holds;
}

static void note_write(const struct call *call, const struct spool_touch *touch)
{
    struct known_bytes *known = variable_at(touch->address);
    if (!known)
        return;
    if (call->event->operation == OP_LAUNCH)
        address_map_mark(touch->address, MARK_PASSED);
    spin_lock(&lock);
    *known = call->event->flags & EVENT_FAILED ? (struct known_bytes){0} : open_upload;
    spin_unlock(&lock);
}

// A write that is no such upload leaves nothing known. Nor does a new variable at an old address.
void constant_memory_after_call(const struct call *call)
{
    if (!has_constants)
        return;
    if (call->event->operation == OP_MODULE_UNLOAD)
        has_unloaded = true;
    if (call->event->flags & EVENT_REACHES_ALL ||
        (call->event->operation == OP_SYMBOL && call->touch_count > 0))
        epoch++;
    for (size_t i = 0; i < call->touch_count; i++) {
        if (call->event->touches[i].flags & TOUCH_WRITE)
            note_write(call, &call->event->touches[i]);
    }
    open_upload = (struct known_bytes){0};
}
