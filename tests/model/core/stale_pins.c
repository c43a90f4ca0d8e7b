#include "stale_pins.h"

#include <malloc.h>
#include <stdatomic.h>
#include <stdint.h>

enum {
    MOST_WATCHED = 64
};

// NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp): glibc's names
void __libc_free(void *buffer);
void *__libc_realloc(void *buffer, size_t bytes);
// NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp)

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

static void note_free(void *buffer)
{
    size_t bytes = buffer ? malloc_usable_size(buffer) : 0;
    for (int i = 0; i < MOST_WATCHED; i++) {
        if (pins[i].start - (uintptr_t)buffer < bytes)
            pins[i].is_stale = true;
    }
}

void free(void *buffer)
{
    note_free(buffer);
    __libc_free(buffer);
}

void *realloc(void *buffer, size_t bytes)
{
    note_free(buffer);
    return __libc_realloc(buffer, bytes);
}
