// A loop's finding is told at the loop's own line, and with its steps.
#pragma once

#include "analyzer/findings/loop_plans.h"
#include "report/common/json_values.h"

// "remove the needless waits (10 calls in an iteration, as at solver.cu:40)"
const char *describe_loop_step(struct analysis *analysis, const struct loop_step *step);

// Prints nothing if the graph is the only step.
void print_loop_steps(FILE *out, struct analysis *analysis, const struct loop_plan *plan);

// Null unless this is the finding that stands for a whole loop.
json_t *json_loop(struct analysis *analysis, const struct finding *finding);
