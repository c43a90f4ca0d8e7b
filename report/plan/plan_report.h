// Prints what the advisor proposes.
#pragma once

#include <stdio.h>

#include "advisor/plan/plan.h"

// `recording_option` is " -i FILE" for the commands that it suggests, or "".
void report_plan_text(FILE *out, struct plan *plan, const char *recording_option);
void report_plan_json(FILE *out, struct plan *plan);

// The diff on `out`, or nothing. What was held back or left out, and why, goes to `notes`.
void report_plan_patch(FILE *out, FILE *notes, struct plan *plan);

// Only those notes.
void report_plan_left_out(FILE *notes, struct plan *plan);

// The files that were changed, and how, once the edits have been written.
void report_plan_applied(FILE *notes, struct plan *plan);
