// Decides whether an analysis's findings fail a check in CI.
#pragma once

#include "analyzer/findings/analysis.h"
#include "support/units.h"

// A zeroed one is not set.
struct gate {
    string_array kinds; // for kind_matches: any finding of these fails it
    bool has_limit;
    struct amount limit; // on what all the findings would save together
    // Results.
    string_array reasons; // why it failed, or cannot decide
    bool is_blind;        // nothing fails it, but what was not judged might
    bool has_doubts;      // about call paths, among its reasons
};

bool gate_is_set(const struct gate *gate);
bool gate_passed(const struct gate *gate);

// The reasons live in the analysis.
void gate_check(struct gate *gate, struct analysis *analysis);
void gate_free(struct gate *gate);
