#include "report/common/run_offer.h"

#include "analyzer/forecast/run_plan.h"
#include "report/common/terminal.h"
#include "support/memory.h"
#include "support/units.h"

enum {
    LEAST_PERCENT = 1
};

static int64_t offer_and_free(const struct analysis *analysis, bool *lacks_patch)
{
    bool has_any = false;
    for (size_t i = 0; i < analysis->findings.count; i++)
        has_any |= lacks_patch[i];
    int64_t saving_ns = has_any ? run_saving_for_ns(analysis, lacks_patch) : 0;
    free(lacks_patch);
    return saving_ns > analysis->run_ns / 100 * LEAST_PERCENT ? saving_ns : 0;
}

int64_t run_offer_of_analysis_ns(struct analysis *analysis)
{
    bool *lacks_patch = allocate(analysis->findings.count, sizeof *lacks_patch);
    for (size_t i = 0; i < analysis->findings.count; i++)
        lacks_patch[i] = finding_obstacle(&analysis->arena, analysis, &analysis->findings.items[i]) != NULL;
    return offer_and_free(analysis, lacks_patch);
}

int64_t run_offer_of_plan_ns(const struct plan *plan)
{
    bool *lacks_patch = allocate(plan->analysis->findings.count, sizeof *lacks_patch);
    for (size_t i = 0; i < plan->analysis->findings.count; i++)
        lacks_patch[i] = plan->fixes[i].state == FIX_ADVICE || plan->fixes[i].state == FIX_HELD_BACK;
    return offer_and_free(plan->analysis, lacks_patch);
}

void print_run_offer(FILE *out, const char *margin, const struct analysis *analysis, int64_t saving_ns)
{
    if (saving_ns > 0)
        print_line(
            out,
            "%s`cuadvise run` needs no edit, and would save about %s (%s of the run) of what has no patch.",
            margin, DURATION(saving_ns), PERCENTAGE(saving_ns, analysis->run_ns));
}
