// Writes a run's timeline in the JSON trace format that Perfetto opens. docs/other-tools.md describes it.
#pragma once

#include <stdio.h>

#include "analyzer/findings/analysis.h"

// It writes as it goes, and holds no more than a bit for each call of a finding. After an error of `out` it
// stops early: the caller checks for one.
void report_trace(FILE *out, const struct analysis *analysis);
