// Tells what makes a recording misleading or incomplete.
#pragma once

#include "analyzer/analysis.h"

void add_warnings(struct analysis *analysis);
