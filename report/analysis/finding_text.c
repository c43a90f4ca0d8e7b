#include "report/analysis/finding_text.h"

#include "advisor/plan/plan.h"
#include "analyzer/model/places.h"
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

static bool reads_alike(const struct analysis *analysis, const struct finding *first,
                        const struct finding *second)
{
    uint64_t place = analysis_site_key(analysis, first->path->stack);
    return first->detector == second->detector && place != 0 &&
           place == analysis_site_key(analysis, second->path->stack);
}

static void print_headline(FILE *out, struct analysis *analysis, const struct finding *finding,
                           struct saving saving)
{
    print_line(
        out, STYLE_STRONG "%s: " STYLE_PROBLEM "%s" STYLE_PLAIN ", " STYLE_GAIN "%s" STYLE_PLAIN "  [%s %s]",
        event_place(&analysis->arena, analysis->recording, finding->path->events[0]),
        finding->detector->title, describe_saving(analysis, saving, finding->is_rough),
        finding->detector->kind, finding->id);
}

void print_group_headline(FILE *out, struct analysis *analysis, const struct finding_group *group)
{
    print_headline(out, analysis, &analysis->findings.items[group->first], saving_of_group(group));
}

static void print_finding(FILE *out, struct analysis *analysis, const struct finding *finding,
                          struct saving saving, size_t alike)
{
    print_headline(out, analysis, finding, saving);
    print_call_path(out, analysis, finding->path);
    if (alike > 0)
        print_line(out, "  and likewise on %zu more call path%s to this line", alike, PLURAL(alike));
    print_line(out, "  evidence: %s", finding->evidence);
    if (finding->unknown_calls > 0)
        print_line(out, "  unknown: %zu call%s could not be checked", finding->unknown_calls,
                   PLURAL(finding->unknown_calls));
    print_line(out, "  fix: %s", finding->advice);
}

static size_t count_alike(const struct analysis *analysis, const struct finding *finding, size_t from,
                          size_t to)
{
    size_t count = 0;
    for (size_t i = from; i < to; i++)
        count += reads_alike(analysis, finding, &analysis->findings.items[i]);
    return count;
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
        if (group->count <= most_ids)
            text_format(&ids, " %s", findings[i].id);
    }
    if (may_have_edit)
        print_line(out, "  next: " STYLE_STRONG "cuadvise suggest%s --patch%s", recording_option,
                   text_string(&ids));
    else
        print_line(out, "  next: " STYLE_STRONG "cuadvise explain %s", findings->detector->kind);
    text_free(&ids);
}

void print_finding_group(FILE *out, struct analysis *analysis, const struct finding_group *group,
                         const char *recording_option)
{
    size_t end = group->first + group->count;
    size_t shown = 0;
    for (size_t i = group->first; i < end; i++) {
        const struct finding *finding = &analysis->findings.items[i];
        if (count_alike(analysis, finding, group->first, i) > 0)
            continue;
        size_t alike = count_alike(analysis, finding, i + 1, end);
        struct saving own = {finding->saving_ns, finding->most_saving_ns};
        print_finding(out, analysis, finding, alike + 1 == group->count ? saving_of_group(group) : own,
                      alike);
        shown++;
    }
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
