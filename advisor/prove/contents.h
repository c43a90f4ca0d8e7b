// Which destination holds which bytes: whether anything can change a copy's ends, or a call's arguments.
#pragma once

#include "advisor/prove/gpu_usage.h"

// These return NULL, or why not.

// Whether the rest of the loop, and any other thread, leaves these cells as they are. A variable that is
// declared in the loop, set from what does not change, and never assigned, does not change. `skipped` ends
// with NULL.
const char *check_unchanged(struct arena *arena, const struct flow *flow, const struct node *loop,
                            const struct node *const *skipped, const id_set *cells);

// Whether they stay as they are on every path from one run of a copy to the next, anywhere in the program.
const char *check_unchanged_between(struct arena *arena, const struct flow *flow, const struct node *copy,
                                    const id_set *cells);

// What else a second run of the copy in a statement could bring: its ends overlap, or earlier work still
// writes.
const char *check_copy_repeats(struct arena *arena, const struct flow *flow, const struct gpu_usage *usage,
                               const struct node *statement);

// Why the source shows that the host writes the source of the statement's copy before each repeat, or NULL.
// Equal bytes in a recording are then a matter of its input.
const char *find_certain_change(struct arena *arena, const struct flow *flow, const struct node *statement);

// Whether an expression has one value throughout a node, and before it.
bool is_constant_within(const struct flow *flow, const struct node *expression, const struct node *scope);
