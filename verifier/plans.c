#include "verifier/plans.h"

struct plan *plan_new(const struct verify_request *request, const bool *is_wanted)
{
    struct plan_request narrowed = request->plan;
    struct plan *plan = allocate(1, sizeof *plan);
    narrowed.is_wanted = is_wanted;
    plan_make(plan, request->analysis, &narrowed);
    return plan;
}

void plan_delete(struct plan *plan)
{
    if (plan)
        plan_free(plan);
    free(plan);
}

bool plan_has_edit_for(const struct plan *plan, size_t finding)
{
    return plan->fixes[finding].state >= FIX_LIKELY && !plan->fixes[finding].made_by;
}

size_t plan_count_edits(const struct plan *plan)
{
    size_t count = 0;
    for (size_t i = 0; i < plan->analysis->findings.count; i++)
        count += plan_has_edit_for(plan, i);
    return count;
}
