// What each stub stands for.
#pragma once

#include <stdatomic.h>
#include <stdbool.h>

#include "fixer/entry/rows.h"
#include "fixer/entry/stubs.h"

struct slot {
    const char *name;
    _Atomic(void *) function;
    _Atomic(const struct row *) row; // or NULL until the first call
    atomic_bool has_per_thread_default;
    bool is_by_version; // it came from cuGetProcAddress
    _Atomic(const char *) stop_reason;
};

extern struct slot slots[SLOT_COUNT];

// The stub for a function of the driver's. NULL if there are no more.
void *slots_wrap(const struct slot *wanted);

// NULL for any other address.
struct slot *slot_of_stub(const void *address);
