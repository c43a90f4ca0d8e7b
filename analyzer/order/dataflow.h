// Follows the bytes of each copy and memset: whether they were there already, and whether anything read them.
#pragma once

#include "analyzer/model/lifetimes.h"
#include "analyzer/model/verdict_table.h"

// Replaces the verdicts on copies. One for which `is_racing` is true is not called needless.
void dataflow_judge_copies(const struct recording *recording, const struct lifetime *lifetimes,
                           const bool *is_racing, struct verdicts *verdicts);
