// Prints the outcome of `verify`.
#pragma once

#include <stdio.h>

#include "verifier/outcome.h"

// The diff that passed on `out`, or nothing. The verdict, the caveats and the saving go to `notes`. The
// analysis is NULL for a diff of the user's own.
void report_verification_text(FILE *out, FILE *notes, struct outcome *outcome,
                              const struct analysis *analysis);
void report_verification_json(FILE *out, FILE *notes, struct outcome *outcome,
                              const struct analysis *analysis);

// Only the diff, and what the plan held back.
void report_verified_diff(FILE *out, FILE *notes, struct outcome *outcome);
