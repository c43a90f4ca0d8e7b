// Whether a recording's sites are still those of the program that is about to run.
#pragma once

#include "store/recording.h"

// NULL, or why not, as a clause. The command may be empty.
const char *recording_why_stale(struct arena *arena, const struct recording *recording, char **command);
