// Follows the bytes of each copy and memset: whether they were there already, and whether anything read them.
#pragma once

#include "analyzer/lifetimes.h"
#include "analyzer/verdict.h"

// Returns a verdict for each event, which the caller frees. A copy for which `is_racing` is true is not
// called needless.
struct copy_verdict *dataflow_judge_copies(const struct recording *recording,
                                           const struct lifetime *lifetimes, const bool *is_racing);
