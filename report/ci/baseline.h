// The file of findings that a team has accepted. It is JSON, sorted and free of times and line numbers, so
// that it changes only when the findings do.
#pragma once

#include <stdio.h>

#include "analyzer/ci/known_findings.h"
#include "support/error.h"

struct baseline {
    struct arena arena;
    known_finding_list findings;
    known_finding_list doubts; // calls that cannot be judged, which the team accepts too
};

// It has to be freed after a failure too.
bool baseline_read(struct baseline *baseline, const char *path, struct error *error);
void baseline_free(struct baseline *baseline);

void baseline_print(FILE *out, struct analysis *analysis);

// Replaces the file only if it is a baseline, or empty.
bool baseline_write(struct analysis *analysis, const char *path, struct error *error);

// Takes its findings off the analysis's list, and leaves the doubts at its lines out: doubts_restate has to
// follow. Returns how many of its findings the analysis shows to be gone.
size_t baseline_apply(const struct baseline *baseline, struct analysis *analysis);
