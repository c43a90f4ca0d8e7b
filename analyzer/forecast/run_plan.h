// Where the fixes of `cuadvise run` would pay, and what they would save. The library checks at each call
// whether a fix is right, so a mistake here costs only speed.
#pragma once

#include "analyzer/findings/analysis.h"
#include "run_protocol.h"

struct run_site {
    unsigned fixes;
    const struct frame *call;  // a native frame, by which the library knows the site
    const struct frame *shown; // what the user is told. A script's line has no address
    int64_t weight_ns;
};

struct run_plan {
    ARRAY(struct run_site) sites; // the heaviest first, and at most MOST_RUN_SITES
    change_list changes;
};

// With these fixes. The caller frees it.
struct run_plan run_plan_make(const struct analysis *analysis, unsigned fixes);
void run_plan_free(struct run_plan *plan);

int64_t run_plan_saving_ns(const struct run_plan *plan, const struct analysis *analysis);

// What all fixes would save of the calls that some findings are about. `is_chosen` is by finding.
int64_t run_saving_for_ns(const struct analysis *analysis, const bool *is_chosen);
