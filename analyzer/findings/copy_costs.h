// What a copy would cost if it were smaller, or part of a larger one. Findings and edits predict alike with
// these.
#pragma once

#include "analyzer/findings/analysis.h"

// The call's own time for this share of its bytes, from 0 to 1.
int64_t smaller_copy_ns(const struct analysis *analysis, uint32_t index, double share);

// Takes away the host's clearing of this download's buffer. It is taken to lie before the row of copies that
// the download is in, and to last no longer than another pass of the host over as many bytes.
struct change uncleared_destination(const struct analysis *analysis, uint32_t index);

// Leaves the copy with just the time of its bytes.
struct change merged_copy(const struct recording *recording, uint32_t index);
