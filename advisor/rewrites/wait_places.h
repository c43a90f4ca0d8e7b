// Where a wait that has been put off can be made up for, and how often that would happen.
#pragma once

#include "advisor/rewrites/rewrites.h"

// The loops on a path's recorded stack, the innermost first. The caller frees the array.
node_array loops_of_path(const struct rewrite_context *context, const struct call_path *path);

// How many of these loops, from the innermost on, do not come to the place in their ordinary rounds. A branch
// in which the recording has no call is taken to be rare.
size_t loops_free_of(const struct rewrite_context *context, const node_array *loops,
                     const struct node *place);

// Whether a line that calls a helper can go there.
bool place_can_take_call(const struct rewrite_context *context, struct wait_place place);

// A place that is not yet among `known`, between the waits and a step that relies on them. Of several, it is
// the one in the fewest of the loops. Its statement is NULL if there is none.
struct wait_place find_wait_place(const struct rewrite_context *context, const node_array *waits,
                                  const node_array *loops, struct step hazard, const wait_place_list *known);

// The innermost place on a recorded stack that does not lead to the waits too. Its statement is NULL if there
// is none.
struct wait_place find_wait_place_on_stack(const struct rewrite_context *context, const node_array *waits,
                                           uint32_t stack);

// Whether an accepted edit makes up for a wait within the loop. A copy must not move above that.
bool loop_pays_owed_wait(const struct rewrite_context *context, const struct node *loop);
