#include <string.h>

#include "analyzer/model/places.h"
#include "report/common/terminal.h"
#include "report/plan/plan_report.h"
#include "report/plan/verification_report.h"
#include "support/units.h"
#include "verifier/plans.h"

void report_verified_diff(FILE *out, FILE *notes, struct outcome *outcome)
{
    if (outcome->plan)
        report_plan_patch(out, notes, outcome->plan);
    else if (outcome->has_passed)
        fwrite(text_string(&outcome->own_diff), 1, outcome->own_diff.count, out);
    fflush(out);
}

static void print_lines(FILE *notes, struct arena *arena, const char *lead, const char *lines)
{
    for (char *rest = arena_format(arena, "%s%s", lead, lines); rest;)
        print_line(notes, "%s", strsep(&rest, "\n"));
}

static const char *name_of_whole(const struct outcome *outcome)
{
    return outcome->unedited ? "`cuadvise run`" : "the diff";
}

static void print_rejection(FILE *notes, struct outcome *outcome, const struct rejection *rejection,
                            const struct analysis *analysis)
{
    struct arena *arena = &outcome->arena;
    const struct finding *finding = rejection->finding;
    if (finding)
        print_line(notes, "cuadvise: dropped the edit at %s: %s  [%s %s]",
                   event_place(arena, analysis->recording, finding->path->events[0]), rejection->action,
                   finding->detector->kind, finding->id);
    else
        print_line(notes, "cuadvise: rejected %s", name_of_whole(outcome));
    print_lines(notes, arena, "  ", rejection->reason);
}

static void print_verdict(FILE *notes, struct outcome *outcome)
{
    const struct trial *trial = &outcome->trial;
    const struct plan *plan = outcome->plan;
    size_t edit_count = plan ? plan_count_edits(plan) : 0;
    const char *subject = plan ? arena_format(&outcome->arena, "%zu edit%s", edit_count, PLURAL(edit_count))
                               : name_of_whole(outcome);
    print_line(notes, "cuadvise: %s passed %zu plain runs, and %zu with delays (%zu injected)", subject,
               trial->plain_run_count, trial->delayed_run_count, trial->delay_count);
}

static void print_saving(FILE *notes, const struct outcome *outcome)
{
    const struct measurement *measured = &outcome->trial.measurement;
    const int64_t *predicted_ns = outcome_predicted_saving_ns(outcome);
    if (predicted_ns)
        print_line(notes, "  predicted saving: %s", DURATION(*predicted_ns));
    print_line(notes, "  measured saving:  %s of %s (from %s to %s in %u pair%s of runs)",
               DURATION(measured->saving_ns), DURATION(measured->original_ns),
               DURATION(measured->least_saving_ns), DURATION(measured->most_saving_ns), measured->pair_count,
               PLURAL(measured->pair_count));
    if (measured->most_saving_ns < 0 && measured->pair_count > 1)
        print_line(notes, "  The %s program was slower in every pair.",
                   outcome->unedited ? "fixed" : "patched");
    else if (measured->least_saving_ns <= 0)
        print_line(notes, "  That may be noise: more --runs, or a longer input, would tell.");
}

void report_verification_text(FILE *out, FILE *notes, struct outcome *outcome,
                              const struct analysis *analysis)
{
    report_verified_diff(out, notes, outcome);
    array_each (rejection, &outcome->rejections)
        print_rejection(notes, outcome, rejection, analysis);
    if (!outcome->has_passed) {
        if (outcome->unedited && outcome->rejections.count == 0)
            print_line(notes, "cuadvise: the recording shows nothing that can be fixed at run time");
        else if (analysis)
            print_line(notes, "cuadvise: %s",
                       outcome->rejections.count > 0 ? "no edit passed" : "there is no edit to verify");
        return;
    }
    array_each (caveat, &outcome->caveats)
        print_lines(notes, &outcome->arena, "cuadvise: note: ", *caveat);
    print_verdict(notes, outcome);
    print_saving(notes, outcome);
}
