#include "advisor/plan/plan.h"

#include "advisor/flags/other_programs.h"
#include "advisor/plan/planner.h"
#include "analyzer/model/calls.h"
#include "analyzer/model/places.h"
#include "support/progress.h"

// In every process that took this path.
static bool path_has_evidence(const struct analysis *analysis, const struct call_path *path)
{
    for (size_t i = 0; i < path->count; i++) {
        if (!event_has_evidence(analysis->recording, analysis_event(analysis, path->events[i])))
            return false;
    }
    return true;
}

const char *finding_obstacle(struct arena *arena, const struct analysis *analysis,
                             const struct finding *finding)
{
    const struct recording *recording = analysis->recording;
    uint32_t stack = finding->path->stack;
    const char *library = stack_library_call(arena, recording, stack);
    if (!planner_has_rewrite(finding, NULL))
        return "this kind of fix is left to you";
    if (stack_site(recording, stack) && stack_site(recording, stack)->flags & FRAME_REPLACED)
        return "the program was built again while it was recorded: record it again";
    if (stack_is_pythons(recording, stack))
        return "only C, C++ and CUDA sources are edited";
    if (stack_depth(recording, stack) == 0 ||
        !stack_frame_is_users(recording, stack, stack_site_depth(recording, stack)))
        return "the call has no source line: add -g to nvcc's flags, and record again";
    if (library && !planner_has_rewrite(finding, library))
        return arena_format(arena, "the call is made inside %s", library);
    if (!path_has_evidence(analysis, finding->path))
        return "the recording lacks memory evidence, or has gaps";
    return NULL;
}

// Returns whether an edit is possible for any of them.
static bool start_fixes(struct plan *plan, const bool *is_wanted)
{
    const struct analysis *analysis = plan->analysis;
    bool has_candidate = false;
    plan->fixes = arena_allocate(&plan->arena, analysis->findings.count, sizeof *plan->fixes);
    for (size_t i = 0; i < analysis->findings.count; i++) {
        if (is_wanted && !is_wanted[i])
            continue;
        plan->fixes[i] = (struct fix){
            FIX_ADVICE, .reason = finding_obstacle(&plan->arena, analysis, &analysis->findings.items[i])};
        has_candidate = has_candidate || !plan->fixes[i].reason;
    }
    return has_candidate;
}

static void parse_sources(struct plan *plan, const struct plan_request *request)
{
    const struct recording *recording = plan->analysis->recording;
    struct error error;
    sources_locate(&plan->sources, recording, request->recording_path);
    if (!parse_program(&plan->program, &plan->units, &plan->sources, recording, &request->settings, &error)) {
        plan->parse_problem = arena_string(&plan->arena, error.message);
        return;
    }
    find_outside_callers(&plan->program, recording);
    flow_build(&plan->flow, &plan->program, recording);
    plan->parse_problem = plan->flow.problem;
    if (!plan->parse_problem)
        gpu_usage_find(&plan->usage, &plan->flow, recording);
}

static void choose_edits(struct plan *plan, bool allows_likely)
{
    if (!plan->parse_problem)
        planner_run(plan, allows_likely);
    for (size_t i = 0; plan->parse_problem && i < plan->analysis->findings.count; i++) {
        if (!plan->fixes[i].reason)
            plan->fixes[i].reason = plan->parse_problem;
    }
}

void plan_make(struct plan *plan, const struct analysis *analysis, const struct plan_request *request)
{
    *plan = (struct plan){.analysis = analysis};
    if (!start_fixes(plan, request->is_wanted))
        return;
    progress_begin();
    parse_sources(plan, request);
    choose_edits(plan, request->allows_likely);
    progress_end();
}

void plan_again(struct plan *plan, const bool *is_wanted, bool allows_likely)
{
    array_free(&plan->edits);
    array_free(&plan->changes);
    plan->saving_ns = 0;
    plan->held_back_saving_ns = 0;
    if (start_fixes(plan, is_wanted))
        choose_edits(plan, allows_likely);
}

void plan_free(struct plan *plan)
{
    array_free(&plan->edits);
    array_free(&plan->changes);
    map_free(&plan->parsed_patches);
    gpu_usage_free(&plan->usage);
    flow_free(&plan->flow);
    array_each (unit, &plan->units)
        unit_free(unit);
    array_free(&plan->units);
    program_free(&plan->program);
    sources_free(&plan->sources);
    arena_free(&plan->arena);
}
