// What the stream-ordered pool has to hold, and what its calls cost.
#pragma once

#include "analyzer/findings/analysis.h"

// Whether the path allocates device memory with the plain call, and frees it again, several times.
bool path_repeats_device_allocation(const struct analysis *analysis, const struct call_path *path);

// The release threshold: enough for 19 of 20 allocations on such lines, so that a rare large one is given
// back.
uint64_t pool_threshold_bytes(const struct analysis *analysis);

// Adds the changes for these allocations, which are in order. Their frees are left to the caller.
void predict_pool(const struct analysis *analysis, const id_array *allocations, uint64_t threshold,
                  bool waits, change_list *changes);
