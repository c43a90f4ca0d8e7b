// A copy between two buffers that one object owns, and all the code that changes either of them.
#pragma once

#include "advisor/prove/gpu_usage.h"

struct member_buffers {
    const struct symbol *fields[2]; // the destination's and the source's
    node_array changes;             // the member expressions through which they may change
    const char *doubt;              // why there may be more, or NULL
};

// Whether it starts at a pointer or a vector of `this`, at both ends.
bool copy_is_between_members(const struct node *copy);

// For such a copy. Returns NULL if each change names its object, or else why not. The caller frees `changes`.
const char *member_buffers_find(struct arena *arena, const struct flow *flow, const struct node *copy,
                                struct member_buffers *buffers);

// Whether a member expression is one of `this`.
bool member_is_own(const struct node *member);
