// What the source shows about the memory that the GPU work of several threads uses.
#pragma once

#include "advisor/prove/gpu_usage.h"

// Each takes the calls that are to go to their threads' own streams, and returns NULL or a reason.

// What their kernels share that a recording does not show: device variables, output, and waiting.
const char *find_unrecorded_sharing(struct arena *arena, const struct flow *flow,
                                    const struct gpu_usage *usage, const node_array *calls,
                                    bool counts_output);

// Why they may need the order that the legacy stream gives them, in any run.
const char *doubt_threads_are_apart(struct arena *arena, const struct flow *flow,
                                    const struct gpu_usage *usage, const node_array *calls);

// Whether a launch gives exactly `count` pointers, and its kernel only reads through the one at this
// position.
bool launch_only_reads(const struct node *launch, size_t position, size_t count);
