// Prints an analysis. With `lists_all`, the verdicts on all waits and copies follow the findings.
#pragma once

#include <stdio.h>

#include "advisor/plan/group_patches.h"
#include "analyzer/ci/gate.h"
#include "analyzer/questions/overview.h"

// How the user narrowed the list of findings. The analysis has the other counts, in `left_out`.
struct narrowing {
    const char *options;         // as in "--kind sync --top 3", or NULL
    size_t beyond_top;           // findings
    struct saving saving_of_all; // had none been left out
};

struct report_options {
    bool lists_all;
    size_t most_groups;              // in the text; 0 for as many as fit a terminal, and otherwise all
    const struct overview *overview; // for all but SARIF
    const struct gate *gate;         // or NULL
    const char *recording_option;    // " -i FILE" for the commands that it suggests, or ""
    struct group_patches *patches;   // for HTML and SARIF
    // For HTML.
    const char *build_option;   // " -p PATH" for `suggest`, or NULL
    const char *compiler_flags; // " -- FLAG..." for it, or NULL
    struct narrowing narrowing;
};

void report_analysis_text(FILE *out, struct analysis *analysis, const struct report_options *options);
void report_analysis_json(FILE *out, struct analysis *analysis, const struct report_options *options);
