// The ordering model: which waits the program needs, by the order that CUDA documents and nothing else.
#pragma once

#include "analyzer/model/lifetimes.h"
#include "analyzer/model/verdict_table.h"
#include "analyzer/order/effort.h"

// Replaces the verdicts on waits, given those on copies. `copy_may_go` says for each event whether an edit
// may remove it, in which case nothing else is excused by the wait that it implies. False if the allowance
// ran out, which leaves the verdicts unfit for use.
bool ordering_judge_waits(const struct recording *recording, const struct lifetime *lifetimes,
                          const bool *copy_may_go, struct effort allowance, struct verdicts *verdicts);
