// Gives the findings of Python programs their advice in the terms of the framework that made the calls.
#pragma once

#include "analyzer/findings/analysis.h"

void advise_python_users(struct analysis *analysis);
