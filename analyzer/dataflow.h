// Follows the bytes of each copy and memset: whether they were there already, and whether anything read them.
#pragma once

#include "analyzer/lifetimes.h"
#include "analyzer/verdict.h"

// Returns a verdict for each event, which the caller frees.
struct copy_verdict *dataflow_judge_copies(const struct recording *recording, const struct lifetime *lifetimes);
