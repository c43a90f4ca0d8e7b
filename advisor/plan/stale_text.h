// New text is made from the original, so it knows nothing of what other edits do to the code that it repeats.
#pragma once

#include "advisor/rewrites/rewrites.h"

// The code that the accepted edits or the proposal change in its place, and also repeat as it was. Or NULL.
const struct node *find_stale_repeat(const struct rewrite_context *context, const struct proposal *proposal);
