// Proves from the source that a wait is not needed: that on every path from it, through loops, calls and
// returns, nothing relies on the GPU before a later wait covers the same work.
#pragma once

#include "advisor/prove/gpu_usage.h"

struct wait_question {
    const struct node *statement; // which goes away
    const struct node *call;      // the CUDA call in it that waits, or NULL if that lies in a helper
    const struct node *loop;      // after which it comes again, or NULL
    bool is_checked;              // its result is looked at, so that of the later wait has to be too
    bool waits_before_jumps;      // it also comes again before each jump out of the loop
    bool keeps_its_work;          // the statement is a copy that stays, and only no longer blocks
    // If it stays as a narrower wait: the stream that it still covers, but for the work in the statements
    // from `uncovered` up to it.
    const struct symbol *covered_stream;
    const struct node *uncovered;
    // If it only moves down its block: the statement after which it comes again.
    const struct node *last_passed;
    bool ignores_stream_order; // only the host's accesses are asked about
};

// Returns NULL if the wait is not needed, and otherwise why it may be. Takes accepted edits into account.
const char *check_wait(struct arena *arena, struct effect_analysis *effects, const struct gpu_usage *usage,
                       const struct wait_question *question);

// Whether that reason is that errors would go unreported, which no recording can excuse.
bool objection_is_lost_error(const char *objection);

// Whether the program looks at a call's result.
bool call_is_checked(const struct node *call);
