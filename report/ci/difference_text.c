#include <inttypes.h>

#include "analyzer/findings/loop_plans.h"
#include "analyzer/model/places.h"
#include "report/ci/difference_report.h"
#include "report/common/not_judged.h"
#include "report/common/terminal.h"
#include "support/units.h"

enum {
    MOST_ROWS_OF_A_TABLE = 6
};

static const char *const headings[FATE_COUNT] = {
    [FATE_FIXED] = STYLE_GAIN "Fixed:",
    [FATE_NEW] = STYLE_PROBLEM "New:",
    [FATE_REMAINS] = STYLE_STRONG "Still there:",
    [FATE_INTENDED] = STYLE_STRONG "Now marked as intended:",
    [FATE_MINOR] = STYLE_STRONG "Still there, but now worth too little for a finding:",
    [FATE_UNKNOWN] = STYLE_STRONG "Unknown, as the other recording could not judge these calls:",
};

static const char *describe_change(struct arena *arena, int64_t change_ns)
{
    return arena_format(arena, "%s%s", change_ns > 0 ? "+" : "", DURATION(change_ns));
}

static void print_run(FILE *out, const struct run_difference *difference)
{
    int64_t before_ns = difference->before->run_ns;
    int64_t after_ns = difference->after->run_ns;
    print_line(out, "After start-up, the run went from %s to %s: " STYLE_STRONG "%s %s" STYLE_PLAIN ".",
               DURATION(before_ns), DURATION(after_ns), PERCENTAGE(llabs(after_ns - before_ns), before_ns),
               after_ns > before_ns ? "longer" : "shorter");
    print_line(out, "Both times hold some of what recording costs. `cuadvise verify` times plain runs.");
}

static void print_pair(FILE *out, const struct run_difference *difference, const struct finding_pair *pair)
{
    struct analysis *analysis = pair->after ? difference->after : difference->before;
    const struct finding *finding = pair->after ? pair->after : pair->before;
    if (finding->loop && !finding_leads_loop(analysis, finding))
        return;
    struct frame room;
    const char *cost = DURATION(finding->saving_ns);
    if (pair->fate == FATE_REMAINS)
        cost = arena_format(&analysis->arena, "%s, and was %s", cost, DURATION(pair->before->saving_ns));
    print_line(out, "  %s: %s, %sworth %s  [%s %s]",
               frame_place(&analysis->arena, analysis->recording, finding_site(analysis, finding, &room)),
               finding->detector->title, pair->fate == FATE_MINOR ? "was " : "", cost,
               finding->detector->kind, finding->id);
}

static void print_findings(FILE *out, const struct run_difference *difference)
{
    array_each (pair, &difference->findings) {
        if (pair == difference->findings.items || pair->fate != pair[-1].fate) {
            fputc('\n', out);
            print_line(out, "%s", headings[pair->fate]);
        }
        print_pair(out, difference, pair);
    }
    if (difference->findings.count == 0)
        fputs("\nNeither has a finding.\n", out);
}

static void print_what_was_not_judged(FILE *out, const struct analysis *analysis, const char *heading)
{
    if (omissions_hidden_kinds(analysis, true) != 0 || !analysis_judged_all(analysis))
        fputc('\n', out);
    print_not_judged(out, analysis, heading);
}

static void print_times(FILE *out, struct arena *arena, const char *title, const time_pairs *pairs,
                        size_t most_rows)
{
    fputc('\n', out);
    print_line(out, STYLE_STRONG "%8s %8s %8s  %s", "Before", "After", "Change", title);
    size_t rows = 0;
    array_each (pair, pairs) {
        if ((pair->before_ns == 0 && pair->after_ns == 0) || rows++ >= most_rows)
            continue;
        const char *before = DURATION(pair->before_ns);
        const char *after = DURATION(pair->after_ns);
        const char *change = describe_change(arena, pair->after_ns - pair->before_ns);
        const char *counts = pair->count_before == pair->count_after
                                 ? ""
                                 : arena_format(arena, " (count: %" PRIu64 " to %" PRIu64 ")",
                                                pair->count_before, pair->count_after);
        print_line(out, "%*s %*s %*s  %s%s", CELL(8, before), CELL(8, after), CELL(8, change), pair->name,
                   counts);
    }
}

void report_difference_text(FILE *out, const struct run_difference *difference)
{
    struct arena *arena = &difference->after->arena;
    print_run(out, difference);
    print_findings(out, difference);
    print_what_was_not_judged(out, difference->before, "Not judged before:");
    print_what_was_not_judged(out, difference->after, "Not judged after:");
    print_times(out, arena, "On the critical path", &difference->limits, SIZE_MAX);
    print_times(out, arena, "Calls that changed most, with start-up", &difference->calls,
                MOST_ROWS_OF_A_TABLE);
    print_times(out, arena, "GPU work that changed most", &difference->works, MOST_ROWS_OF_A_TABLE);
}
