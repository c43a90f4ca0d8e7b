#include "advisor/plan.h"

#include "advisor/rewrites/rewrites.h"
#include "analyzer/calls.h"
#include "analyzer/places.h"

// Reading every file makes more edits provable, but takes a second or more for each.
enum {
    MOST_UNITS_WITHOUT_FINDINGS = 12
};

static const struct rewrite *const rewrites[] = {&remove_wait, &sink_wait, &hoist_copy, &hoist_allocation};

struct planner {
    struct plan *plan;
    const struct plan_request *request;
    struct effect_analysis effects;
    struct gpu_usage usage;
    change_list changes; // of the accepted edits
    change_list held_back_changes;
    const struct finding **fixer_of_path;
};

// A proposal that holds for every instance of its statement.
struct choice {
    proposal_list instances;
    id_array events;
    int64_t saving_ns;
};

static bool has_rewrite(const struct finding *finding)
{
    for (size_t i = 0; i < COUNT_OF(rewrites); i++) {
        if (same_string(rewrites[i]->kind, finding->detector->kind))
            return true;
    }
    return false;
}

static const char *obstacle_before_parsing(struct plan *plan, const struct finding *finding)
{
    const struct recording *recording = plan->analysis->recording;
    uint32_t stack = finding->path->stack;
    const char *library = stack_library_call(&plan->arena, recording, stack);
    if (!has_rewrite(finding))
        return "this kind of fix is left to you";
    if (stack_depth(recording, stack) == 0 ||
        !stack_frame_is_users(recording, stack, stack_site_depth(recording, stack)))
        return "the call has no source line: add -g to nvcc's flags, and record again";
    if (stack_site(recording, stack)->flags & FRAME_SCRIPT)
        return "only C, C++ and CUDA sources are edited";
    if (library)
        return arena_format(&plan->arena, "the call is made inside %s", library);
    if (!event_has_evidence(recording, analysis_event(plan->analysis, finding->path->events[0])))
        return "the recording lacks memory evidence, or has gaps";
    return NULL;
}

static void choice_free(struct choice *choice)
{
    array_each (proposal, &choice->instances)
        proposal_free(proposal);
    array_free(&choice->instances);
    array_free(&choice->events);
}

static int64_t saving_with(const struct planner *planner, const change_list *more)
{
    change_list all = {0};
    change_list_append(&all, &planner->changes);
    change_list_append(&all, more);
    int64_t saving_ns = analysis_saving_ns(planner->plan->analysis, &all);
    array_free(&all);
    return saving_ns;
}

// Takes the matching proposal out of each instance's list.
static bool gather(struct choice *choice, proposal_list *lists, size_t count, size_t position)
{
    const text_edit_list *edits = &lists[0].items[position].edits;
    for (size_t i = 0; i < count; i++) {
        struct proposal *match = NULL;
        array_each (proposal, &lists[i])
            match =
                !match && proposal->action && text_edits_equal(&proposal->edits, edits) ? proposal : match;
        if (!match)
            return false;
        array_push(&choice->instances, *match);
        edits = &choice->instances.items[0].edits;
        choice->instances.items[0].doubt =
            choice->instances.items[0].doubt ? choice->instances.items[0].doubt : match->doubt;
        *match = (struct proposal){0};
    }
    return true;
}

// A later candidate has to be clearly better: the simpler rewrites come first.
static void consider(const struct planner *planner, struct choice *best, struct choice *candidate)
{
    int64_t margin_ns =
        best->instances.count > 0 ? planner->plan->analysis->least_saving_ns / 2 : INT64_MIN / 2;
    if (candidate->saving_ns > best->saving_ns + margin_ns) {
        choice_free(best);
        *best = *candidate;
    } else {
        choice_free(candidate);
    }
}

// `best` holds the safe choice, and then the likely one.
static const char *try_rewrite(struct planner *planner, const struct rewrite *rewrite,
                               const site_array *sites, struct choice best[2])
{
    struct plan *plan = planner->plan;
    struct rewrite_context context = {&plan->arena, plan->analysis, &planner->effects, &planner->usage,
                                      &plan->edits};
    proposal_list *lists = allocate(sites->count, sizeof *lists);
    const char *problem = NULL;
    for (size_t i = 0; i < sites->count && !problem; i++)
        problem = rewrite->propose(&context, &sites->items[i], &lists[i]);
    for (size_t i = 0; !problem && i < lists[0].count; i++) {
        struct choice candidate = {0};
        if (!lists[0].items[i].action || !gather(&candidate, lists, sites->count, i) ||
            text_edits_overlap(&candidate.instances.items[0].edits, &plan->edits)) {
            choice_free(&candidate);
            continue;
        }
        array_each (event, &sites->items[0].events)
            array_push(&candidate.events, *event);
        candidate.saving_ns = saving_with(planner, &candidate.instances.items[0].changes) - plan->saving_ns;
        consider(planner, &best[candidate.instances.items[0].doubt != NULL], &candidate);
    }
    for (size_t i = 0; i < sites->count; i++) {
        array_each (proposal, &lists[i])
            proposal_free(proposal);
        array_free(&lists[i]);
    }
    free(lists);
    return problem;
}

// Goes outwards from the user's nearest line, for as long as each caller's statement does nothing but this
// call.
static const char *find_choices(struct planner *planner, const struct finding *finding, struct choice best[2])
{
    const struct analysis *analysis = planner->plan->analysis;
    uint32_t stack = finding->path->stack;
    const char *reason = NULL;
    const char *no_site = NULL;
    for (size_t depth = stack_site_depth(analysis->recording, stack);
         !no_site && depth < stack_depth(analysis->recording, stack) &&
         stack_frame_is_users(analysis->recording, stack, depth);
         depth++) {
        site_array sites = {0};
        no_site =
            sites_find(&planner->plan->arena, &planner->effects, analysis, finding->path, depth, &sites);
        for (size_t i = 0; !no_site && i < COUNT_OF(rewrites); i++) {
            const char *problem = same_string(rewrites[i]->kind, finding->detector->kind)
                                      ? try_rewrite(planner, rewrites[i], &sites, best)
                                      : NULL;
            reason = reason ? reason : problem;
        }
        sites_free(&sites);
    }
    reason = reason ? reason : no_site;
    return reason ? reason : "another edit changes the same lines";
}

static void accept(struct planner *planner, const struct finding *finding, const struct choice *choice)
{
    struct plan *plan = planner->plan;
    array_each (edit, &choice->instances.items[0].edits)
        array_push(&plan->edits, *edit);
    change_list_append(&planner->changes, &choice->instances.items[0].changes);
    plan->saving_ns += choice->saving_ns;
    array_each (event, &choice->events)
        planner->fixer_of_path[plan->analysis->paths.of_event[*event]] = finding;
    array_each (proposal, &choice->instances) {
        array_each (statement, &proposal->removed)
            (*statement)->flags |= NODE_IS_REMOVED;
        if (proposal->now_waits)
            proposal->now_waits->flags |= NODE_NOW_WAITS;
        if (proposal->moved_wait)
            proposal->loop->wait_after = proposal->moved_wait;
        if (proposal->declaration)
            proposal->declaration->moved_before = proposal->loop;
    }
}

// An edit that saves nothing yet is still made if its group's other fixes need it.
static bool pays(const struct planner *planner, const struct finding *finding, const struct choice *choice)
{
    const struct analysis *analysis = planner->plan->analysis;
    const struct finding_group *group = &analysis->groups.items[finding->group];
    int64_t best_ns = choice->saving_ns;
    change_list together = {0};

    for (size_t i = group->first; i < group->first + group->count; i++) {
        const struct finding *other = &analysis->findings.items[i];
        if (other > finding && has_rewrite(other) && planner->plan->fixes[i].state != FIX_NOT_WANTED)
            change_list_append(&together, &other->changes);
    }
    if (together.count > 0) {
        int64_t without_ns = saving_with(planner, &together);
        change_list_append(&together, &choice->instances.items[0].changes);
        best_ns = GREATER(best_ns, saving_with(planner, &together) - without_ns);
    }
    array_free(&together);
    return best_ns >= analysis->least_saving_ns / 2;
}

static void describe(struct fix *fix, enum fix_state state, const struct choice *choice)
{
    const struct proposal *proposal = &choice->instances.items[0];
    *fix = (struct fix){state,
                        proposal->action,
                        proposal->doubt,
                        proposal->doubt ? proposal->assumption : NULL,
                        NULL,
                        GREATER(choice->saving_ns, 0)};
}

static void plan_finding(struct planner *planner, const struct finding *finding, struct fix *fix)
{
    const struct analysis *analysis = planner->plan->analysis;
    struct choice best[2] = {0};
    const struct choice *safe = &best[0];
    const struct choice *likely = &best[1];
    fix->reason = find_choices(planner, finding, best);
    bool has_safe = safe->instances.items && pays(planner, finding, safe);
    bool likely_is_better = likely->instances.items && pays(planner, finding, likely) &&
                            (!has_safe || likely->saving_ns > safe->saving_ns + analysis->least_saving_ns);
    if (likely_is_better && planner->request->allows_likely) {
        describe(fix, FIX_LIKELY, likely);
        accept(planner, finding, likely);
    } else if (has_safe) {
        describe(fix, FIX_SAFE, safe);
        accept(planner, finding, safe);
    } else if (likely_is_better) {
        describe(fix, FIX_HELD_BACK, likely);
        change_list_append(&planner->held_back_changes, &likely->instances.items[0].changes);
    } else if (safe->instances.count + likely->instances.count > 0) {
        fix->reason = "the edit that is possible would save next to nothing";
    }
    choice_free(&best[0]);
    choice_free(&best[1]);
}

static void plan_findings(struct planner *planner)
{
    struct plan *plan = planner->plan;
    const struct analysis *analysis = plan->analysis;
    effect_analysis_init(&planner->effects, &plan->program);
    gpu_usage_find(&planner->usage, &planner->effects, analysis->recording);
    planner->fixer_of_path =
        arena_allocate(&plan->arena, analysis->paths.list.count, sizeof(const struct finding *));
    for (size_t i = 0; i < analysis->findings.count; i++) {
        const struct finding *finding = &analysis->findings.items[i];
        const struct finding *fixer = planner->fixer_of_path[finding->path - analysis->paths.list.items];
        if (plan->fixes[i].state == FIX_NOT_WANTED || plan->fixes[i].reason)
            continue;
        if (!fixer) {
            plan_finding(planner, finding, &plan->fixes[i]);
            continue;
        }
        plan->fixes[i] = plan->fixes[fixer - analysis->findings.items];
        plan->fixes[i].made_by = fixer;
        plan->fixes[i].saving_ns = 0;
    }
    if (planner->held_back_changes.count > 0)
        plan->held_back_saving_ns = saving_with(planner, &planner->held_back_changes) - plan->saving_ns;
    gpu_usage_free(&planner->usage);
    effect_analysis_free(&planner->effects);
    array_free(&planner->changes);
    array_free(&planner->held_back_changes);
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
        plan_findings(&(struct planner){.plan = plan, .request = request});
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
