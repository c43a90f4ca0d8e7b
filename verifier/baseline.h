// Builds the original program, and learns how it behaves: in plain runs, and with delays in its GPU streams.
#pragma once

#include "verifier/judge.h"

enum {
    MOST_DELAY_SEEDS = 7
};

struct case_baseline {
    struct evidence evidence;
    int tried_seed_count;
    bool takes_seed[MOST_DELAY_SEEDS]; // whether the original ran well with these delays
};

struct baseline {
    struct runner runner;
    ARRAY(struct case_baseline) cases; // one for each command
    string_array caveats;
};

// It must be freed even if this fails.
bool baseline_make(struct baseline *baseline, struct workspace *workspace, struct error *error);
void baseline_free(struct baseline *baseline);

// Runs the original once more, and adds the run to the evidence if it went well. A plain run has to.
bool baseline_extend(struct baseline *baseline, struct case_baseline *known, int delay_seed,
                     struct error *error);

// Runs the original with those seeds that it takes to tell so many streams apart, and that it has not had.
bool baseline_cover_streams(struct baseline *baseline, struct case_baseline *known, size_t stream_count,
                            struct error *error);

// When a run of the patched program is taken to hang.
int64_t baseline_limit_ns(const struct baseline *baseline, const struct case_baseline *known, int delay_seed);
