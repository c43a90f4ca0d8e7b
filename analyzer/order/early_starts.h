// Finds the work that does not wait for what precedes it in its stream: a programmatic dependent launch, or a
// batch of copies that may read its sources at once.
#pragma once

#include "store/recording.h"

// For each stack, whether its calls with EVENT_STARTS_EARLY may rely on a wait for their order. Those inside
// NVIDIA's libraries do not: a library promises the stream's order, whatever it does within. The caller frees
// the array.
bool *early_starts_by_stack(const struct recording *recording);
