#include "stale_pins.h"

#include <malloc.h>
#include <stdatomic.h>
#include <stdint.h>

enum {
    MOST_WATCHED = 64
};

// A free may come from any thread, and from inside the model, so it takes no lock.
static struct pin {
    atomic_uintptr_t start;
    atomic_bool is_stale;
} pins[MOST_WATCHED];

static struct pin *find_pin(const void *start)
{
    for (int i = 0; i < MOST_WATCHED; i++) {
        if (pins[i].start == (uintptr_t)start)
            return &pins[i];
    }
    return NULL;
}

void stale_pins_watch(const void *start)
{
    struct pin *vacant = find_pin(NULL);
    if (vacant) {
        vacant->is_stale = false;
        vacant->start = (uintptr_t)start;
    }
}

void stale_pins_forget(const void *start)
{
    struct pin *pin = find_pin(start);
    if (pin)
        pin->start = 0;
}

bool stale_pins_has(const void *start)
{
    const struct pin *pin = find_pin(start);
    return pin && pin->is_stale;
}

void stale_pins_note_free(void *buffer)
{
    size_t bytes = buffer ? malloc_usable_size(buffer) : 0;
    for (int i = 0; i < MOST_WATCHED; i++) {
        if (pins[i].start - (uintptr_t)buffer < bytes)
            pins[i].is_stale = true;
    }
}
