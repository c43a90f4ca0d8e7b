#include "report/plan/plan_range.h"

struct saving_range plan_range(const struct plan *plan)
{
    const struct analysis *analysis = plan->analysis;
    change_selection changes = {0};
    for (size_t i = 0; i < analysis->findings.count; i++) {
        if (plan->fixes[i].state >= FIX_LIKELY)
            change_selection_add(&changes, &analysis->findings.items[i].changes);
    }
    struct saving_range range = range_of_edits(analysis, &changes, plan->saving_ns);
    array_free(&changes);
    return range;
}
