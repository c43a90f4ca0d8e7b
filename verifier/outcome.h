// What a verification has found: the patch that passed last, and the edits that were rejected.
#pragma once

#include "verifier/trial.h"

struct rejection {
    const struct finding *finding; // NULL for a diff of the user's own
    const char *action;            // likewise
    const char *reason;            // may have several lines
};

// Starts zeroed.
struct outcome {
    struct arena arena;
    const struct run_time_fixes *unedited; // the request's
    bool has_passed;                       // whether some patch did; the next five describe it
    struct plan *plan;    // NULL for a diff of the user's own; without edits, if there was none to try
    struct text own_diff; // as it was given
    size_t input_count;   // the different commands that it was run with
    struct trial trial;   // with no caveats of its own
    string_array caveats; // what its trial did not cover
    ARRAY(struct rejection) rejections;
};

// Holds a trial of the patched copy, and keeps it if it passes. `failure` is set as in the trial.
bool outcome_hold_trial(struct outcome *outcome, struct reference *reference, const char **failure,
                        struct error *error);

// The strings are copied.
void outcome_reject(struct outcome *outcome, const struct finding *finding, const char *action,
                    const char *reason);
// NULL for a diff of the user's own.
const int64_t *outcome_predicted_saving_ns(const struct outcome *outcome);

void outcome_free(struct outcome *outcome);
