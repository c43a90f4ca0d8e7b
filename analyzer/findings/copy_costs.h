// What a copy would cost if it were smaller, or part of a larger one. Findings and edits predict alike with
// these.
#pragma once

#include "analyzer/findings/analysis.h"

// The call's own time for this share of its bytes, from 0 to 1.
int64_t smaller_copy_ns(const struct analysis *analysis, uint32_t index, double share);

// Leaves the copy with just the time of its bytes.
struct change merged_copy(const struct recording *recording, uint32_t index);
