#include "analyzer/findings/selection.h"

#include <fnmatch.h>
#include <string.h>

#include "analyzer/findings/kinds.h"
#include "analyzer/model/places.h"
#include "support/text.h"

static struct saving saving_together(const struct analysis *analysis, size_t first, size_t count)
{
    change_selection changes = {0};
    for (size_t i = first; i < first + count; i++)
        change_selection_add(&changes, &analysis->findings.items[i].changes);
    struct saving saving = analysis_predict(analysis, &changes);
    array_free(&changes);
    return (struct saving){GREATER(saving.run_ns, 0), GREATER(saving.most_ns, 0)};
}

struct saving total_saving(const struct analysis *analysis)
{
    return saving_together(analysis, 0, analysis->findings.count);
}

// Moves the group's remaining findings down to `first`.
static void shrink_group(struct analysis *analysis, struct finding_group *group, size_t first,
                         const bool *is_left_out)
{
    struct finding *findings = analysis->findings.items;
    struct finding_group before = *group;
    *group = (struct finding_group){first, 0, before.saving_ns, before.most_saving_ns};
    for (size_t i = before.first; i < before.first + before.count; i++) {
        if (is_left_out[i]) {
            array_push(&analysis->paths_left_out, (uint32_t)(findings[i].path - analysis->paths.list.items));
            array_free(&findings[i].changes);
        } else {
            findings[first + group->count++] = findings[i];
        }
    }
    if (group->count == before.count)
        return;
    struct saving saving = saving_together(analysis, first, group->count);
    group->saving_ns = saving.run_ns;
    group->most_saving_ns = saving.most_ns;
}

static int compare_groups(const void *left, const void *right)
{
    return COMPARE(((const struct finding_group *)right)->most_saving_ns,
                   ((const struct finding_group *)left)->most_saving_ns);
}

// Drops the empty groups, and puts the findings in the order of the others.
static void sort_groups(struct analysis *analysis)
{
    __typeof__(analysis->findings) sorted = {0};
    size_t group_count = 0;
    array_sort(&analysis->groups, compare_groups);
    array_each (group, &analysis->groups) {
        struct finding_group moved = {sorted.count, group->count, group->saving_ns, group->most_saving_ns};
        for (size_t i = group->first; i < group->first + group->count; i++) {
            array_push(&sorted, analysis->findings.items[i]);
            array_last(&sorted)->group = group_count;
        }
        if (moved.count > 0)
            analysis->groups.items[group_count++] = moved;
    }
    analysis->groups.count = group_count;
    array_free(&analysis->findings);
    analysis->findings = sorted;
}

size_t leave_findings_out(struct analysis *analysis, const bool *is_left_out)
{
    size_t count_before = analysis->findings.count;
    size_t kept = 0;
    if (count_before == 0)
        return 0;
    array_each (group, &analysis->groups) {
        shrink_group(analysis, group, kept, is_left_out);
        kept += group->count;
    }
    sort_groups(analysis);
    return count_before - kept;
}

// The pattern may start at any of the path's folders, and end at any.
static bool path_matches(const char *path, const char *pattern)
{
    pattern += starts_with(pattern, "./") ? 2 : 0;
    char *trimmed = strndupa(pattern, strlen(pattern) - ends_with(pattern, "/"));
    for (const char *rest = path; *rest; rest++) {
        if ((rest == path || rest[-1] == '/') && fnmatch(trimmed, rest, FNM_PATHNAME | FNM_LEADING_DIR) == 0)
            return true;
    }
    return false;
}

// The folder in which the program ran is around all its files, so only a whole path may name it.
static bool file_matches(const struct recording *recording, uint32_t file, const char *pattern)
{
    return recording->files.items[file].flags & FILE_IS_USERS &&
           path_matches(pattern[0] == '/' ? recording->files.items[file].path : shown_path(recording, file),
                        pattern);
}

bool recording_has_file(const struct recording *recording, const char *pattern)
{
    for (uint32_t file = 1; file < recording->files.count; file++) {
        if (file_matches(recording, file, pattern))
            return true;
    }
    return false;
}

static bool stack_has_file(const struct recording *recording, uint32_t stack, const string_array *patterns)
{
    for (size_t depth = 0; depth < stack_depth(recording, stack); depth++) {
        array_each (pattern, patterns) {
            if (file_matches(recording, stack_frame_at(recording, stack, depth)->file, *pattern))
                return true;
        }
    }
    return false;
}

static bool is_other_kind_or_file(const struct filter *filter, const struct analysis *analysis,
                                  const struct finding *finding)
{
    return (filter->kinds.count > 0 && !kind_is_among(finding->detector->kind, &filter->kinds)) ||
           (filter->files.count > 0 &&
            !stack_has_file(analysis->recording, finding->path->stack, &filter->files));
}

static bool saves_too_little(const struct filter *filter, const struct analysis *analysis,
                             const struct finding *finding)
{
    return analysis->groups.items[finding->group].most_saving_ns <
           amount_ns(filter->least_saving, analysis->run_ns);
}

static void leave_out_where(const struct filter *filter, struct analysis *analysis,
                            bool (*fails)(const struct filter *, const struct analysis *,
                                          const struct finding *))
{
    bool *is_left_out = allocate(analysis->findings.count, sizeof *is_left_out);
    for (size_t i = 0; i < analysis->findings.count; i++)
        is_left_out[i] = fails(filter, analysis, &analysis->findings.items[i]);
    analysis->left_out.filtered += leave_findings_out(analysis, is_left_out);
    free(is_left_out);
}

static void narrow_omissions(const struct filter *filter, struct analysis *analysis)
{
    kind_set kinds = filter->kinds.count > 0 ? kinds_among(&filter->kinds) : EVERY_KIND;
    analysis->least_wanted_ns = amount_ns(filter->least_saving, analysis->run_ns);
    array_each (omission, &analysis->omissions) {
        bool is_too_small = omission->at_stake_ns > 0 && omission->at_stake_ns < analysis->least_wanted_ns;
        omission->kinds &= is_too_small ? 0 : kinds;
    }
    array_each (doubt, &analysis->doubts) {
        doubt->kinds &= kinds;
        doubt->is_left_out |=
            doubt->kinds == 0 || (filter->files.count > 0 &&
                                  !stack_has_file(analysis->recording, doubt->path->stack, &filter->files));
    }
}

void filter_apply(const struct filter *filter, struct analysis *analysis)
{
    leave_out_where(filter, analysis, is_other_kind_or_file);
    leave_out_where(filter, analysis, saves_too_little);
    narrow_omissions(filter, analysis);
}

bool filter_is_set(const struct filter *filter)
{
    return filter->kinds.count > 0 || filter->files.count > 0 || filter->least_saving.ns > 0 ||
           filter->least_saving.percent > 0;
}

void filter_free(struct filter *filter)
{
    array_free(&filter->kinds);
    array_free(&filter->files);
}
