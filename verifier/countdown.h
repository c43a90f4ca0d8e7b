// Counts the runs of a verification, and estimates the time that the rest will take.
#pragma once

#include "support/array.h"
#include "support/text.h"

enum step_kind {
    STEP_PLAIN_RUN,
    STEP_DELAYED_RUN,
    STEP_BUILD,
    STEP_CHECK, // one goes with each run, once there has been any
};

// The steps of one kind and command, which are taken to be about equally long.
struct step_tally {
    enum step_kind kind;
    const char *command;
    size_t left;
    ARRAY(int64_t) durations_ns;
};

// Starts zeroed. The commands must outlive it.
struct countdown {
    ARRAY(struct step_tally) tallies;
    size_t runs_done;
    int64_t silent_ns; // the steps' time since the last line
    bool is_line_due;
};

void countdown_expect(struct countdown *countdown, enum step_kind kind, const char *command, size_t count);

// Takes back all that is expected. The next run gets a line.
void countdown_start_stage(struct countdown *countdown);

// Before a run: appends "run 4 of about 20, with about 35 s to go", unless a line was given a moment ago.
void countdown_announce(struct countdown *countdown, struct text *line);

// After a step, whether it was expected or not.
void countdown_note(struct countdown *countdown, enum step_kind kind, const char *command,
                    int64_t duration_ns);

void countdown_free(struct countdown *countdown);
