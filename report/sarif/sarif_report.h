// Prints an analysis as a SARIF 2.1.0 log, for code scanning and editors. docs/other-tools.md describes it.
#pragma once

#include "report/analysis/analysis_report.h"

// It needs `options->patches`, for the fixes and for where the sources are on this machine.
void report_analysis_sarif(FILE *out, struct analysis *analysis, const struct report_options *options);
