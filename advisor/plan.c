#include "advisor/plan.h"

#include "advisor/planner.h"
#include "analyzer/calls.h"
#include "analyzer/places.h"

// Reading every file makes more edits provable, but takes a second or more for each.
enum {
    MOST_UNITS_WITHOUT_FINDINGS = 12
};

static const char *obstacle_before_parsing(struct plan *plan, const struct finding *finding)
{
    const struct recording *recording = plan->analysis->recording;
    uint32_t stack = finding->path->stack;
    const char *library = stack_library_call(&plan->arena, recording, stack);
    if (!planner_has_rewrite(finding, NULL))
        return "this kind of fix is left to you";
    if (stack_depth(recording, stack) == 0 ||
        !stack_frame_is_users(recording, stack, stack_site_depth(recording, stack)))
        return "the call has no source line: add -g to nvcc's flags, and record again";
    if (stack_site(recording, stack)->flags & FRAME_SCRIPT)
        return "only C, C++ and CUDA sources are edited";
    if (library && !planner_has_rewrite(finding, library))
        return arena_format(&plan->arena, "the call is made inside %s", library);
    if (!event_has_evidence(recording, analysis_event(plan->analysis, finding->path->events[0])))
        return "the recording lacks memory evidence, or has gaps";
    return NULL;
}

static bool is_on_stack_of_candidate(const struct plan *plan, uint32_t file)
{
    const struct analysis *analysis = plan->analysis;
    for (size_t i = 0; i < analysis->findings.count; i++) {
        uint32_t stack = analysis->findings.items[i].path->stack;
        bool is_candidate = plan->fixes[i].state == FIX_ADVICE && !plan->fixes[i].reason;
        for (size_t depth = 0; is_candidate && depth < stack_depth(analysis->recording, stack); depth++) {
            if (stack_frame_at(analysis->recording, stack, depth)->file == file)
                return true;
        }
    }
    return false;
}

static source_array choose_units(const struct plan *plan)
{
    const struct recording *recording = plan->analysis->recording;
    source_array units = {0};
    size_t unit_count = 0;
    array_each (file, &recording->files)
        unit_count += (file->flags & FILE_IS_UNIT) != 0;
    for (uint32_t i = 1; i < recording->files.count; i++) {
        bool is_unit = recording->files.items[i].flags & FILE_IS_UNIT && plan->sources.by_recorded_file[i];
        if (is_unit && (unit_count <= MOST_UNITS_WITHOUT_FINDINGS || is_on_stack_of_candidate(plan, i)))
            array_push(&units, plan->sources.by_recorded_file[i]);
    }
    return units;
}

void plan_make(struct plan *plan, const struct analysis *analysis, const struct plan_request *request)
{
    *plan = (struct plan){.analysis = analysis};
    plan->fixes = arena_allocate(&plan->arena, analysis->findings.count, sizeof *plan->fixes);
    bool has_candidate = false;
    for (size_t i = 0; i < analysis->findings.count; i++) {
        if (request->is_wanted && !request->is_wanted[i])
            continue;
        plan->fixes[i] =
            (struct fix){FIX_ADVICE, .reason = obstacle_before_parsing(plan, &analysis->findings.items[i])};
        has_candidate = has_candidate || !plan->fixes[i].reason;
    }
    if (!has_candidate)
        return;
    struct error error;
    sources_locate(&plan->sources, analysis->recording, request->recording_path);
    source_array units = choose_units(plan);
    bool parsed = parse_program(&plan->program, &plan->sources, &units, analysis->recording,
                                &request->settings, &error);
    if (parsed)
        planner_run(plan, request->allows_likely);
    for (size_t i = 0; !parsed && i < analysis->findings.count; i++)
        plan->fixes[i].reason =
            plan->fixes[i].reason ? plan->fixes[i].reason : arena_string(&plan->arena, error.message);
    array_free(&units);
}

void plan_free(struct plan *plan)
{
    array_free(&plan->edits);
    program_free(&plan->program);
    sources_free(&plan->sources);
    arena_free(&plan->arena);
}
