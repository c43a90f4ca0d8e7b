// What `cuadvise run` would save of the findings that get no patch.
#pragma once

#include <stdio.h>

#include "advisor/plan/plan.h"

// These give 0 if it is too little to tell of. Without a plan, only some findings are known to get none.
int64_t run_offer_of_analysis_ns(struct analysis *analysis);
int64_t run_offer_of_plan_ns(const struct plan *plan);

// Prints nothing for 0.
void print_run_offer(FILE *out, const char *margin, const struct analysis *analysis, int64_t saving_ns);
