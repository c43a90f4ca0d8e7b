// All that the HTML report shows beside its timeline: the run, its limits, and the findings with their
// patches. Only the page's script reads this, so the fields may change with it.
#pragma once

#include <jansson.h>

#include "report/analysis/analysis_report.h"

// The caller releases it.
json_t *html_summary(struct analysis *analysis, const struct report_options *options);
