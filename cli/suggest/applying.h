// Writes a plan's edits into the user's files.
#pragma once

#include "advisor/plan/plan.h"

// All files or none, and only those in or below the current folder: a recording may come from anyone, and
// name any file. Also fails if a fix that was asked for is in a file that has changed since the recording.
bool apply_plan(struct plan *plan, struct error *error);
