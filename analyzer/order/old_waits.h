// The waits of threads and streams that ended long ago, which a later need may still have to keep. Each is
// given out once, and is found without a look at all the others. A zeroed set is empty.
#pragma once

#include <stdbool.h>

#include "support/array.h"
#include "support/map.h"

// The wait took its thread from one point in a stream to a later one.
struct old_wait {
    uint32_t wait;
    uint32_t stream;
    uint32_t from;
    uint32_t to;
    bool is_last; // no later wait took that thread further
};

struct old_waits {
    struct old_wait *waits;
    struct old_wait_bounds *bounds; // a binary tree over them: node 1 is the root
    struct map positions;           // by wait, counted from 1
    size_t count;
    size_t capacity;
};

// Work whose points lie from `first` to `last`.
struct point_range {
    uint32_t first;
    uint32_t last;
};

// A wait that is there already is widened to hold both. Two streams make SEVERAL_STREAMS.
void old_waits_add(struct old_waits *set, struct old_wait wait);

// Takes out one that was its thread's first to reach the range's end, or its last and reached into the range.
// False if there is none.
bool old_waits_take(struct old_waits *set, struct point_range range, struct old_wait *taken);

// Leaves `from` empty.
void old_waits_move(struct old_waits *into, struct old_waits *from);
void old_waits_free(struct old_waits *set);
