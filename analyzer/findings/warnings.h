// Tells what makes a recording misleading or incomplete.
#pragma once

#include "analyzer/findings/analysis.h"

void add_warnings(struct analysis *analysis);
