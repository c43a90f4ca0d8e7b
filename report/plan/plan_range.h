// How uncertain the saving of a plan's edits is.
#pragma once

#include "advisor/plan/plan.h"
#include "report/common/ranges.h"

struct saving_range plan_range(const struct plan *plan);
