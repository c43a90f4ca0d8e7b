// Filling a large new array takes the kernel, which has to find and clear its pages, about as long as the
// program. This has the kernel's part done on a second core, ahead of the writes.
#pragma once

#include <stdatomic.h>

#include "support/array.h"
#include "support/side_task.h"

struct prefault {
    struct side_task task;
    char *start;
    size_t bytes;
    atomic_bool should_stop;
};

// It changes no byte, so the array may be written meanwhile. If that moves, the rest of the work is in vain.
void prefault_start(struct prefault *prefault, void *items, size_t count, size_t item_bytes);

// Makes room for more items at the end of an ARRAY, and starts on that.
#define prefault_room(prefault, array, more)        \
    (array_reserve(array, (array)->count + (more)), \
     prefault_start(prefault, (array)->items + (array)->count, more, sizeof *(array)->items))

// It stops wherever it is.
void prefault_finish(struct prefault *prefault);
