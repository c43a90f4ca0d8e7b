// Goes through the findings, and accepts for each the edit that saves most beside those before it.
#pragma once

#include "advisor/plan/plan.h"

// Whether any rewrite is for this kind of finding, and for calls that this library makes, if it is not NULL.
bool planner_has_rewrite(const struct finding *finding, const char *library);

// Takes the findings whose fixes are advice without a reason. The plan's program has been parsed, and is left
// as it was.
void planner_run(struct plan *plan, bool allows_likely);
