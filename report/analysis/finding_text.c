#include "report/analysis/finding_text.h"

#include "advisor/plan/plan.h"
#include "analyzer/model/places.h"
#include "report/analysis/job_report.h"
#include "report/analysis/loop_report.h"
#include "report/analysis/package_lines.h"
#include "report/common/code_change.h"
#include "report/common/ranges.h"
#include "report/common/terminal.h"
#include "support/text.h"
#include "support/units.h"

const char *describe_saving(struct analysis *analysis, struct saving saving, bool is_rough)
{
    if (saving.most_ns < analysis->least_saving_ns)
        return "saves little time";
    if (saving.most_ns > saving.run_ns)
        return arena_format(
            &analysis->arena,
            "%s %s to %s (%s to %s of the run), the more the other processes wait for this one",
            is_rough ? "may save" : "saves", DURATION(saving.run_ns), DURATION(saving.most_ns),
            PERCENTAGE(saving.run_ns, analysis->run_ns), PERCENTAGE(saving.most_ns, analysis->run_ns));
    return arena_format(&analysis->arena, "%s %s (%s of the run)", is_rough ? "may save" : "saves about",
                        DURATION(saving.run_ns), PERCENTAGE(saving.run_ns, analysis->run_ns));
}

static struct saving saving_of_group(const struct finding_group *group)
{
    return (struct saving){group->saving_ns, group->most_saving_ns};
}

static const char *describe_calls(struct analysis *analysis, const struct call_path *path)
{
    const struct recording *recording = analysis->recording;
    const char *library = stack_library_call(&analysis->arena, recording, path->stack);
    int64_t total_ns = 0;
    for (size_t i = 0; i < path->count; i++)
        total_ns += (int64_t)analysis_event(analysis, path->events[i])->duration_ns;
    return arena_format(&analysis->arena, "%zu call%s of %s%s%s from %s, %s in all", path->count,
                        PLURAL(path->count), recording->names.items[path->name], library ? " inside " : "",
                        library ? library : "", stack_callers(&analysis->arena, recording, path->stack),
                        DURATION(total_ns));
}

// Where a helper made the call, the lines that called the helper tell its paths apart.
void print_call_path(FILE *out, struct analysis *analysis, const struct call_path *path)
{
    const struct recording *recording = analysis->recording;
    const struct frame *site = stack_site(recording, path->stack);
    if (site)
        print_source_line(out, site->line, recording->names.items[site->source]);
    for (size_t depth = stack_site_depth(recording, path->stack) + 1;
         depth < stack_depth(recording, path->stack); depth++) {
        if (stack_frame_is_users(recording, path->stack, depth)) {
            print_line(
                out, "  %s, by way of %s", describe_calls(analysis, path),
                frame_place(&analysis->arena, recording, stack_frame_at(recording, path->stack, depth)));
            return;
        }
    }
    print_line(out, "  %s", describe_calls(analysis, path));
}

static uint64_t package_line_key(const struct analysis *analysis, const struct finding *finding)
{
    const struct frame *frame = stack_package_frame(analysis->recording, finding->path->stack);
    return frame ? frame_place_key(frame) : 0;
}

// One graph takes in the launches of many lines. Other calls of a package each need a fix of their own.
static bool reads_alike(const struct analysis *analysis, const struct finding *first,
                        const struct finding *second)
{
    uint64_t place = analysis_site_key(analysis, first->path->stack);
    if (first->loop || second->loop)
        return first->loop == second->loop;
    return first->detector == second->detector && place != 0 &&
           place == analysis_site_key(analysis, second->path->stack) &&
           first->framework_row == second->framework_row &&
           package_line_key(analysis, first) == package_line_key(analysis, second);
}

static void print_headline(FILE *out, struct analysis *analysis, const struct finding *finding,
                           struct saving saving)
{
    struct frame room;
    print_line(
        out, STYLE_STRONG "%s: " STYLE_PROBLEM "%s" STYLE_PLAIN ", " STYLE_GAIN "%s" STYLE_PLAIN "  [%s %s]",
        frame_place(&analysis->arena, analysis->recording, finding_site(analysis, finding, &room)),
        finding->detector->title, describe_saving(analysis, saving, finding->is_rough),
        finding->detector->kind, finding->id);
}

void print_group_headline(FILE *out, struct analysis *analysis, const struct finding_group *group)
{
    print_headline(out, analysis, &analysis->findings.items[group->first], saving_of_group(group));
}

static void print_calls(FILE *out, struct analysis *analysis, const struct finding *finding,
                        size_t more_paths)
{
    if (finding->loop && finding->loop->line.line != 0) {
        print_source_line(out, finding->loop->line.line, finding->loop->line.text);
        return;
    }
    print_call_path(out, analysis, finding->path);
    if (more_paths > 0)
        print_line(out, "  and likewise on %zu more call path%s %s", more_paths, PLURAL(more_paths),
                   finding->loop ? "in this loop" : "to this line");
}

// The first is shown, and stands for the others.
static void print_finding(FILE *out, struct analysis *analysis, const finding_list *alike,
                          struct saving saving)
{
    const struct finding *finding = alike->items[0];
    print_headline(out, analysis, finding, saving);
    print_calls(out, analysis, finding, alike->count - 1);
    print_package_lines(out, analysis, alike);
    print_line(out, "  evidence: %s", finding->evidence);
    const char *spread = describe_spread(analysis, finding->path);
    if (spread)
        print_line(out, "  ranks: %s", spread);
    if (finding->unknown_calls > 0)
        print_line(out, "  unknown: %zu call%s could not be checked", finding->unknown_calls,
                   PLURAL(finding->unknown_calls));
    print_line(out, "  fix: %s", finding->advice);
    if (finding->loop)
        print_loop_steps(out, analysis, finding->loop);
}

// Those of its group that read like it, with itself. None if it is not the first of them.
static finding_list list_alike(const struct analysis *analysis, const struct finding *finding)
{
    const struct finding_group *group = &analysis->groups.items[finding->group];
    finding_list alike = {0};
    for (size_t i = group->first; i < group->first + group->count; i++) {
        const struct finding *other = &analysis->findings.items[i];
        if (other != finding && !reads_alike(analysis, finding, other))
            continue;
        if (other < finding)
            break;
        array_push(&alike, other);
    }
    return alike;
}

size_t count_headlines(const struct analysis *analysis, size_t first_group)
{
    size_t count = 0;
    array_each (finding, &analysis->findings) {
        if (finding->group < first_group)
            continue;
        finding_list alike = list_alike(analysis, finding);
        count += alike.count > 0;
        array_free(&alike);
    }
    return count;
}

static struct saving saving_of_alike(const struct finding_group *group, const finding_list *alike)
{
    const struct finding *first = alike->items[0];
    if (alike->count == group->count)
        return saving_of_group(group);
    return alike->count == first->fix_path_count ? first->fix_saving
                                                 : (struct saving){first->saving_ns, first->most_saving_ns};
}

static void print_explain_command(FILE *out, const struct finding *finding)
{
    const struct advice_row *row = finding->framework_row;
    print_line(out, "  next: " STYLE_STRONG "cuadvise explain %s%s%s", finding->detector->kind,
               row ? " --framework " : "", row ? row->framework : "");
}

static void print_next_command(FILE *out, struct analysis *analysis, const struct finding_group *group,
                               const char *recording_option)
{
    const size_t most_ids = 6;
    const struct finding *findings = &analysis->findings.items[group->first];
    struct text ids = {0};
    bool may_have_edit = false;
    for (size_t i = 0; i < group->count; i++) {
        may_have_edit = may_have_edit || !finding_obstacle(&analysis->arena, analysis, &findings[i]);
        if (group->count <= most_ids && !(findings->loop && findings->loop->step_count > 1))
            text_format(&ids, " %s", findings[i].id);
    }
    if (may_have_edit)
        print_line(out, "  next: " STYLE_STRONG "cuadvise suggest%s --patch%s", recording_option,
                   text_string(&ids));
    else if (findings->framework_row || !stack_is_pythons(analysis->recording, findings->path->stack))
        print_explain_command(out, findings);
    text_free(&ids);
}

// Returns how many were shown. The code for a piece of advice is shown once.
static size_t print_findings(FILE *out, struct analysis *analysis, const struct finding_group *group)
{
    struct map shown_rows = {0};
    size_t shown = 0;
    for (size_t i = group->first; i < group->first + group->count; i++) {
        const struct finding *finding = &analysis->findings.items[i];
        finding_list alike = list_alike(analysis, finding);
        if (alike.count == 0)
            continue;
        print_finding(out, analysis, &alike, saving_of_alike(group, &alike));
        if (!map_get(&shown_rows, (uintptr_t)finding->framework_row))
            print_code_change(out, finding->framework_row);
        map_put(&shown_rows, (uintptr_t)finding->framework_row, 1);
        array_free(&alike);
        shown++;
    }
    map_free(&shown_rows);
    return shown;
}

void print_finding_group(FILE *out, struct analysis *analysis, const struct finding_group *group,
                         const char *recording_option)
{
    size_t shown = print_findings(out, analysis, group);
    if (shown > 1)
        print_line(out, "  together: fixing these %zu %s", shown,
                   describe_saving(analysis, saving_of_group(group), false));
    if (group->most_saving_ns == group->saving_ns)
        print_range(out, "  range:",
                    range_of_findings(analysis, &analysis->findings.items[group->first], group->count,
                                      group->saving_ns));
    print_next_command(out, analysis, group, recording_option);
    fputc('\n', out);
}
