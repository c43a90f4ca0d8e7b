// A rewrite only proposes. Every edit has to pass here, whichever rewrite made it: no path may gain a call, a
// wider wait or a larger peak of memory, and the patched text has to parse and mean what it did.
#pragma once

#include "advisor/plan/plan.h"
#include "advisor/rewrites/rewrites.h"

struct checker {
    struct plan *plan;
    const struct rewrite_context *context;
    bool parses_each; // edit, and not just the whole patch
};

// These return NULL, or why the edit cannot be made in any tier.

// It may also give the proposal a doubt.
const char *checker_judge(const struct checker *checker, struct proposal *proposal);

// Parses the text with the accepted edits and this one, which may be empty.
const char *checker_parse(const struct checker *checker, const struct proposal *proposal);
