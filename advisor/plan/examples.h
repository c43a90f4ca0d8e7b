// Where there is no edit: what the user could write, in the names of the finding's own line.
#pragma once

#include "analyzer/findings/analysis.h"

// One line of code, or NULL if the finding's line does not show enough.
const char *example_for(struct arena *arena, const struct analysis *analysis, const struct finding *finding);
