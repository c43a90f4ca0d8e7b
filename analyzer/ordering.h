// The ordering model: which waits the program needs, by the order that CUDA documents and nothing else.
#pragma once

#include "analyzer/lifetimes.h"
#include "analyzer/verdict.h"

// Returns a verdict for each event, which the caller frees. `copy_may_go` says for each event whether an edit
// may remove it, in which case nothing else is excused by the wait that it implies.
struct wait_verdict *ordering_judge_waits(const struct recording *recording, const struct lifetime *lifetimes,
                                          const struct copy_verdict *copies, const bool *copy_may_go);
