// What the page shows of a loop: its steps, and one iteration as it is and as it would be.
#pragma once

#include "report/analysis/loop_report.h"

// Null unless this is the finding that stands for a whole loop.
json_t *html_loop(struct analysis *analysis, const struct finding *finding);
