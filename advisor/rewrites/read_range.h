// The part of an array that a statement reads, as expressions that can be worked out in front of it.
#pragma once

#include "advisor/prove/accesses.h"

struct read_range {
    const char *first; // the least index
    const char *last;
    const char *doubt; // what the source does not show, or NULL
};

// `array` is the pointer or the array, and `objects` what it leads to. False unless all reads have one index
// that is a sum of products of loop counters and of what the statement does not change.
bool read_range_find(struct arena *arena, const struct flow *flow, const struct node *statement,
                     const struct node *array, const id_set *objects, struct read_range *range);
