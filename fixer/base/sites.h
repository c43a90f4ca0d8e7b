// Finds the site of the plan under which the current call is made. A wrong answer costs only speed.
#pragma once

#include "fixer/base/plan.h"

// NULL if the fix is off, or is not planned for this call.
struct site *site_for(enum run_fix fix);
