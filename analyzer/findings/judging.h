// Gives each wait and each copy its verdict. The two depend on each other, so it may take several rounds.
#pragma once

#include "analyzer/findings/analysis.h"
#include "analyzer/order/effort.h"

// Needs the paths and the lifetimes. Each round may take the whole allowance. Where that is not enough, no
// wait and no copy is called needless, and the analysis gets a warning.
void judge_calls(struct analysis *analysis, struct effort allowance);
