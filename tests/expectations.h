// Checks an analysis against the "//!" comments in a source, which tests/gpu/common.h describes.
#pragma once

#include "analyzer/findings/analysis.h"

// Prints each expectation that is not met, and returns their number. A source without any counts as one.
// With a `function`, only the comments in the function of that name are read.
int check_expectations(struct analysis *analysis, const char *source_path, const char *function);
