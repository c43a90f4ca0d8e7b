// Call paths with so many unknown verdicts that they could hide a finding. Nearly every program has a few, so
// they become omissions only if a replay shows that the calls cost enough for one.
#pragma once

#include "analyzer/findings/analysis.h"

// After the findings are ranked, and the recording's own omissions are known.
void doubts_find(struct analysis *analysis);

// Replaces the omissions about call paths. Call it when doubts were left out, or findings taken off the list.
void doubts_restate(struct analysis *analysis);

// What the listed findings would save together with the unknown calls of the listed doubts that could hide
// one of these kinds, if all those calls were needless.
int64_t doubts_most_saving_ns(const struct analysis *analysis, kind_set kinds);
