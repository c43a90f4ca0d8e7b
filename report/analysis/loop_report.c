#include "report/analysis/loop_report.h"

#include "analyzer/model/places.h"
#include "report/common/terminal.h"
#include "support/units.h"

const char *describe_loop_step(struct analysis *analysis, const struct loop_step *step)
{
    return arena_format(&analysis->arena, "%s (%zu call%s in an iteration, as at %s)", step->text,
                        step->calls, PLURAL(step->calls),
                        event_place(&analysis->arena, analysis->recording, step->example));
}

void print_loop_steps(FILE *out, struct analysis *analysis, const struct loop_plan *plan)
{
    for (size_t i = 0; plan->step_count > 1 && i < plan->step_count; i++) {
        const struct loop_step *step = &plan->steps[i];
        const char *saving = step->saving_ns < 0
                                 ? ""
                                 : arena_format(&analysis->arena, ": %s saved%s", DURATION(step->saving_ns),
                                                i > 0 ? " by then" : "");
        print_line(out, "  step %zu: %s%s", i + 1, describe_loop_step(analysis, step), saving);
    }
}

static json_t *json_step(struct analysis *analysis, const struct loop_step *step)
{
    return json_pack("{ss ss sI so so}", "name", step->name, "text", step->text, "calls",
                     (json_int_t)step->calls, "site", json_site(analysis->recording, step->example),
                     "saving_ns", step->saving_ns < 0 ? json_null() : json_integer(step->saving_ns));
}

json_t *json_loop(struct analysis *analysis, const struct finding *finding)
{
    const struct loop_plan *plan = finding->loop;
    if (!finding_leads_loop(analysis, finding))
        return json_null();
    json_t *steps = json_array();
    for (size_t i = 0; i < plan->step_count; i++)
        json_array_append_new(steps, json_step(analysis, &plan->steps[i]));
    const char *file =
        plan->line.line != 0 ? analysis->recording->files.items[plan->line.frame->file].path : NULL;
    return json_pack("{so so sI sI sI sI so}", "file", json_text(file), "line",
                     file ? json_integer(plan->line.line) : json_null(), "iterations",
                     (json_int_t)loop_iteration_count(&plan->loop), "launches",
                     (json_int_t)plan->loop.launches, "iteration_ns", (json_int_t)plan->iteration_ns,
                     "gpu_ns", (json_int_t)plan->gpu_ns, "steps", steps);
}
