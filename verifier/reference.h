// Builds the original program, and learns how it behaves: in plain runs, and with delays in its GPU streams.
#pragma once

#include "verifier/judge.h"

enum {
    MOST_DELAY_SEEDS = 7
};

struct case_reference {
    struct evidence evidence;
    int tried_seed_count;
    bool takes_seed[MOST_DELAY_SEEDS]; // whether the original ran well with these delays
};

struct reference {
    struct runner runner;
    ARRAY(struct case_reference) cases; // one for each command
    string_array caveats;
};

// It must be freed even if this fails.
bool reference_make(struct reference *reference, struct workspace *workspace, struct error *error);
void reference_free(struct reference *reference);

// Runs the original once more, and adds the run to the evidence if it went well. A plain run has to.
bool reference_extend(struct reference *reference, struct case_reference *known, int delay_seed,
                      struct error *error);

// Runs the original with those seeds that it takes to tell so many streams apart, and that it has not had.
bool reference_cover_streams(struct reference *reference, struct case_reference *known, size_t stream_count,
                             struct error *error);

// These tell the countdown of runs to come: some of one command, or all that a trial takes if it passes.
void reference_expect_runs(struct reference *reference, const struct case_reference *known, int delay_seed,
                           size_t count);
void reference_expect_trial(struct reference *reference);

// When a run of the patched program is taken to hang.
int64_t reference_limit_ns(const struct reference *reference, const struct case_reference *known,
                           int delay_seed);
