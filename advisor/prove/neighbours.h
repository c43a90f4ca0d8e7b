// Two copies or fills in one block, of which one makes the other needless.
#pragma once

#include "advisor/prove/gpu_usage.h"

// The copy or fill further down that writes all that this fill does, before anything can read it; or NULL.
struct node *find_overwriting_call(const struct flow *flow, const struct gpu_usage *usage,
                                   const struct node *fill);

// The same copy further up, after which nothing changes either end or gives the GPU work; or NULL.
struct node *find_same_copy_above(struct arena *arena, const struct flow *flow, const struct gpu_usage *usage,
                                  const struct node *copy);
