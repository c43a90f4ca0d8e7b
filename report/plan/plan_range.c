#include "report/plan/plan_range.h"

struct saving_range plan_range(const struct plan *plan)
{
    change_selection changes = {0};
    change_selection_add(&changes, &plan->changes);
    struct saving_range range = range_of_changes(plan->analysis, &changes, plan->saving_ns);
    array_free(&changes);
    return range;
}
