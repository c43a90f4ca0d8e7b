// Blocking downloads that follow each other, with nothing in between that could tell if all arrived at the
// end.
#pragma once

#include "advisor/prove/gpu_usage.h"

// The longest such row that has this call, of at most `most` calls of one function. The caller frees it.
node_array download_row_through(const struct flow *flow, const struct gpu_usage *usage,
                                const struct node *call, size_t most);

// Whether the source shows that they all read one allocation.
bool downloads_share_allocation(const node_array *row);
