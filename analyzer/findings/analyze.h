// Makes an analysis: judges the calls, runs the detectors on every call path, and ranks what they find.
#pragma once

#include "analyzer/findings/analysis.h"

// The recording must outlive the analysis, which analysis_free frees.
void analysis_run(struct analysis *analysis, const struct recording *recording);

// The same in two steps. The first leaves the call paths, the verdicts and the times, which stay as they are.
void analysis_judge(struct analysis *analysis, const struct recording *recording);
void analysis_find_waste(struct analysis *analysis);

// In the place of the second step: only the findings about single call paths, without names or savings.
void analysis_detect(struct analysis *analysis);
