// The busiest path of a planned loop has the finding for all of it. The others only join its group.
#include "analyzer/findings/detectors/detectors.h"

#include "analyzer/findings/loop_plans.h"
#include "support/text.h"

static struct loop_plan *plan_with(const struct analysis *analysis, const struct call_path *path)
{
    array_each (plan, &analysis->loop_plans) {
        array_each (number, &plan->loop.launch_paths) {
            if (&analysis->paths.list.items[*number] == path)
                return plan;
        }
    }
    return NULL;
}

static size_t count_calls_in(const struct recorded_loop *loop, const struct analysis *analysis,
                             const struct call_path *path)
{
    size_t count = 0;
    array_each (event, &loop->events) {
        const struct event *call = analysis_event(analysis, *event);
        count += call->operation == OP_LAUNCH && analysis_path_of(analysis, *event) == path;
    }
    return count;
}

static const char *describe_loop(struct analysis *analysis, const struct loop_plan *plan)
{
    size_t iterations = loop_iteration_count(&plan->loop);
    size_t launches = loop_mean_count(&plan->loop, plan->loop.launches);
    return arena_format(&analysis->arena,
                        "%s made %zu like iterations of about %s, each with %zu launch%s and %s of GPU work",
                        loop_line_name(&analysis->arena, analysis->recording, plan->line), iterations,
                        DURATION(plan->iteration_ns), launches, launches == 1 ? "" : "es",
                        DURATION(plan->gpu_ns));
}

static const char *advise(struct analysis *analysis, const struct loop_plan *plan)
{
    struct text steps = {0};
    for (size_t i = 0; i + 1 < plan->step_count; i++)
        text_format(&steps, "%s; ", plan->steps[i].text);
    const char *advice = arena_format(&analysis->arena, "%s%slaunch the loop's iteration as one CUDA graph",
                                      text_string(&steps), steps.count > 0 ? "and then " : "");
    text_free(&steps);
    return advice;
}

static bool detect(struct analysis *analysis, const struct call_path *path, struct finding *finding)
{
    struct loop_plan *plan = plan_with(analysis, path);
    if (!plan)
        return false;
    const struct call_path *busiest = &analysis->paths.list.items[plan->loop.launch_paths.items[0]];
    if (path == busiest) {
        finding->changes = plan->changes;
        plan->changes = (change_list){0};
    }
    finding->loop = plan;
    finding->affected_calls = count_calls_in(&plan->loop, analysis, path);
    finding->evidence = describe_loop(analysis, plan);
    finding->advice = advise(analysis, plan);
    finding->grouping_stack = busiest->stack;
    finding->is_rough = true;
    return true;
}

const struct detector launch_bound = {"launch.bound", "loop that is limited by its launches", detect};
