#include "advisor/plan/group_patches.h"

#include <string.h>

static bool *want_range(struct arena *arena, const struct analysis *analysis, size_t first, size_t end)
{
    bool *is_wanted = arena_allocate(arena, analysis->findings.count, sizeof *is_wanted);
    for (size_t i = first; i < end; i++)
        is_wanted[i] = true;
    return is_wanted;
}

static bool holds_edit_back(const struct plan *plan, const struct finding_group *group)
{
    for (size_t i = group->first; i < group->first + group->count; i++) {
        if (plan->fixes[i].state == FIX_HELD_BACK)
            return true;
    }
    return false;
}

static void patch_group(struct group_patches *patches, size_t index)
{
    struct plan *plan = &patches->plan;
    const struct finding_group *group = &plan->analysis->groups.items[index];
    const bool *is_wanted =
        want_range(&plan->arena, plan->analysis, group->first, group->first + group->count);
    plan_again(plan, is_wanted, false);
    bool is_likely = plan->edits.count == 0 && holds_edit_back(plan, group);
    if (is_likely)
        plan_again(plan, is_wanted, true);
    memcpy(patches->fixes + group->first, plan->fixes + group->first, group->count * sizeof *plan->fixes);
    patches->of_group[index] = (struct group_patch){plan->edits, is_likely, plan->saving_ns};
    plan->edits = (text_edit_list){0};
}

void group_patches_make(struct group_patches *patches, const struct analysis *analysis,
                        const struct plan_request *request)
{
    struct arena arena = {0};
    size_t group_count = LESSER(analysis->groups.count, (size_t)MOST_GROUP_PATCHES);
    size_t end = group_count < analysis->groups.count ? analysis->groups.items[group_count].first
                                                      : analysis->findings.count;
    struct plan_request first_groups = *request;
    first_groups.is_wanted = want_range(&arena, analysis, 0, end);
    plan_make(&patches->plan, analysis, &first_groups);
    arena_free(&arena);
    if (!patches->plan.sources.by_recorded_file) // the reports need them also where nothing can be edited
        sources_locate(&patches->plan.sources, analysis->recording, request->recording_path);

    patches->of_group = allocate(analysis->groups.count, sizeof *patches->of_group);
    patches->fixes = allocate(analysis->findings.count, sizeof *patches->fixes);
    for (size_t i = 0; i < group_count; i++)
        patch_group(patches, i);
    for (size_t i = end; i < analysis->findings.count; i++)
        patches->fixes[i] =
            (struct fix){FIX_ADVICE, .reason = "only the largest findings have their edits here: "
                                               "`cuadvise suggest` has all"};
}

void group_patches_free(struct group_patches *patches)
{
    for (size_t i = 0; i < patches->plan.analysis->groups.count; i++)
        array_free(&patches->of_group[i].edits);
    free(patches->of_group);
    free(patches->fixes);
    plan_free(&patches->plan);
}
