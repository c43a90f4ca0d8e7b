// Allocations and frees that have to change together: a buffer from another allocator needs that allocator's
// free, on every path.
#pragma once

#include "advisor/flow/effects.h"

struct family_rules {
    enum call_class free_class;
    bool (*is_alike)(const struct node *allocation); // whether the new free could take its buffers
    bool takes_in_others;                            // it could only if they change too
};

struct buffer_family {
    node_array allocations;
    node_array frees;
    id_set objects;
    bool frees_unknown; // one of the frees may be given a pointer from out of sight
    const char *doubt;  // why there may be further frees, or NULL
};

// Starts from the family's allocations. Returns NULL, or why they cannot change.
const char *buffer_family_complete(struct arena *arena, const struct flow *flow,
                                   const struct family_rules *rules, struct buffer_family *family);
void buffer_family_free(struct buffer_family *family);

// Whether a library call is given one of these objects, or a struct that leads to it.
bool call_is_given(const struct flow *flow, const struct node *call, const id_set *objects);

// The call or the `new` that made a cell, or NULL.
struct node *allocation_of(const struct flow *flow, uint32_t cell);

// How code out of sight comes to have one of the objects, or NULL if it has none.
const char *explain_escape(struct arena *arena, const struct flow *flow, const id_set *objects);

// Why a reset of the device may come between one of `first` and one of `later`, or NULL. It frees pinned
// memory.
const char *find_reset_between(struct arena *arena, const struct flow *flow, const node_array *first,
                               const node_array *later);
