// What stands between a loop and a CUDA graph, in the order in which to take it away, and what that saves.
#pragma once

#include "analyzer/findings/analysis.h"
#include "analyzer/model/iterations.h"
#include "analyzer/model/loop_line.h"

enum {
    MOST_LOOP_STEPS = 6
};

struct loop_step {
    const char *name; // in JSON
    const char *text;
    size_t calls;      // in one iteration
    uint32_t example;  // one of them
    int64_t saving_ns; // of this step and those before it; negative if the run is too long to replay for it
};

struct loop_plan {
    struct recorded_loop loop;
    struct loop_line line;
    int64_t iteration_ns; // the median
    int64_t gpu_ns;       // of the typical iteration's work
    struct loop_step steps[MOST_LOOP_STEPS];
    size_t step_count;
    id_array step_paths; // of the findings that make the steps before the graph
    change_list changes; // of all steps, until the loop's finding takes them
};

// Plans the loops that a graph would speed up. The other findings, which make its first steps, must be there.
void loop_plans_make(struct analysis *analysis);
void loop_plans_free(struct analysis *analysis);

// Whether it is the one that has its loop's changes and saving.
bool finding_leads_loop(const struct analysis *analysis, const struct finding *finding);

// Whether its fix is one of the steps that lead up to the loop's graph.
bool finding_is_step_of(const struct analysis *analysis, const struct finding *finding,
                        const struct loop_plan *plan);

// Where a finding is shown: at its loop's line if that is known, for which `room` is filled in; or else at
// its call's. May be NULL.
const struct frame *finding_site(const struct analysis *analysis, const struct finding *finding,
                                 struct frame *room);
const char *finding_source_line(const struct analysis *analysis, const struct finding *finding);
