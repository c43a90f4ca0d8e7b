// Builds a recording's `line_runs`: push runs in any order, also ones that overlap, and then tidy them.
#pragma once

#include "store/recording.h"

// Sorts the runs and joins those that meet. Those of a file without FILE_HAS_LINES are dropped.
void line_runs_tidy(struct recording *recording);
