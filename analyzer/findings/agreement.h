// Ranks and runs on other inputs share their source lines. A call is needless only if it is so in all of
// them.
#pragma once

#include "analyzer/findings/analysis.h"

// Whether the finding is typical of each process that took its path. One that calls nothing needless always
// is.
bool processes_agree(const struct analysis *analysis, const struct finding *finding);
