// Groups findings, predicts what they save, drops those that do not matter, and sorts the rest.
#pragma once

#include "analyzer/findings/analysis.h"

void rank_findings(struct analysis *analysis);
