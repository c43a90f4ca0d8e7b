// What each of the driver's functions means to the fixes. One that is not listed stops them all.
#pragma once

#include "fixer/base/call.h"
#include "fixer/fixes/allocations.h"

// What has to happen before the call.
enum precaution {
    SETTLES = 1 << 0, // it could notice a skipped wait, or takes away what earlier work may use
    NEEDS_MEMORY = 1 << 1,
    PUBLISHES = 1 << 2, // it may hand the device any address
    CHANGES_KERNELS = 1 << 3,
    HIDES_KERNELS = 1 << 4,
    CHANGES_BLOCK = 1 << 5, // the allocation in its first argument is no longer like a new one
    CHANGES_SECOND_BLOCK = 1 << 6,
    HIDES_HOST_MEMORY = 1 << 7,
    STOPS_FIXES = 1 << 8,

    // Of a handler.
    ANY_CONTEXT = 1 << 9, // it is called whichever context is current
    KEEPS_HELD = 1 << 10, // launches that are held back may stay so
    FREES = 1 << 11, // it is called once the fixes have stopped too, so that the table of blocks stays true
};

struct row {
    // With a handler, the driver's symbol without _ptsz or _ptds. Otherwise a shell pattern.
    const char *name;
    call_handler *handler; // it is called again if it runs out of memory while some is kept
    unsigned precautions;
    int stream_position;    // counted from 1, or 0
    int version;            // of CUDA, in which cuGetProcAddress gives this symbol for its name. 0 is 12.0
    unsigned element_bytes; // of a fill
    enum demand demand;
};

// For a symbol that the driver exports. A row without handler and precautions is harmless.
const struct row *row_of_symbol(const char *symbol);

// For a function that has no handler.
const struct row *row_by_pattern(const char *symbol);

// For what cuGetProcAddress gave for this name, or NULL if that has no handler. `look_up` gives what it would
// in another version.
const struct row *row_of_address(const char *name, const void *address,
                                 void *(*look_up)(const char *name, int version, uint64_t flags),
                                 uint64_t flags);
