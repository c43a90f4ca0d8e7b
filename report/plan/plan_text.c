#include "analyzer/findings/loop_plans.h"
#include "analyzer/model/places.h"
#include "report/common/code_change.h"
#include "report/common/not_judged.h"
#include "report/common/run_offer.h"
#include "report/common/terminal.h"
#include "report/plan/plan_range.h"
#include "report/plan/plan_report.h"
#include "support/units.h"

static void print_fix(FILE *out, struct plan *plan, const struct finding *finding, const struct fix *fix,
                      const char *recording_option)
{
    const struct recording *recording = plan->analysis->recording;
    struct frame room;
    const struct frame *site = finding_site(plan->analysis, finding, &room);
    print_line(out, STYLE_STRONG "%s: " STYLE_PROBLEM "%s" STYLE_PLAIN "  [%s %s]",
               frame_place(&plan->arena, recording, site), finding->detector->title, finding->detector->kind,
               finding->id);
    if (site)
        print_source_line(out, site->line, finding_source_line(plan->analysis, finding));
    if (fix->state == FIX_ADVICE) {
        print_line(out, "  advice: %s", finding->advice);
        const char *example = native_example(&plan->arena, plan->analysis, finding);
        if (example)
            print_line(out, "  for example: %s", example);
        print_code_change(out, finding->framework_row);
        print_line(out, "  no patch: %s", fix->reason);
    } else if (fix->made_by) {
        print_line(out, "  fix: the edit for %s fixes this too", fix->made_by->id);
    } else {
        bool is_safe = fix->state == FIX_SAFE;
        print_line(out, "  fix (%s): %s; " STYLE_GAIN "saves about %s" STYLE_PLAIN "%s",
                   is_safe ? "safe" : "likely", fix->action, DURATION(fix->saving_ns),
                   finding->loop && finding->loop->step_count > 1 ? " on top of the loop's other edits" : "");
        if (!is_safe) {
            print_line(out, "  assumes: %s", fix->assumption);
            print_line(out, "  not proven, because %s", fix->reason);
        }
        if (is_safe && fix->held_back_reason)
            print_line(out, "  --likely has an edit that saves more; not proven, because %s",
                       fix->held_back_reason);
        print_line(out, "  cuadvise suggest%s --patch%s %s", recording_option, is_safe ? "" : " --likely",
                   finding->id);
    }
    fputc('\n', out);
}

// Paths through one line often have one reason, or one edit, which is told once.
static uint64_t entry_key(const struct analysis *analysis, const struct finding *finding,
                          const struct fix *fix)
{
    if (finding->loop)
        return (uintptr_t)finding->loop;
    if (fix->state != FIX_ADVICE && !fix->made_by)
        return hash_string(finding->id);
    uint64_t key =
        hash_pair(analysis_site_key(analysis, finding->path->stack), hash_string(finding->detector->kind));
    if (finding->framework_row)
        key = hash_pair(key, hash_string(finding->advice));
    return hash_pair(key, hash_string(fix->made_by ? fix->made_by->id : fix->reason));
}

void report_plan_text(FILE *out, struct plan *plan, const char *recording_option)
{
    const struct analysis *analysis = plan->analysis;
    struct map told = {0};
    for (size_t i = 0; i < analysis->findings.count; i++) {
        if (plan->fixes[i].state == FIX_NOT_WANTED)
            continue;
        uint64_t key = entry_key(analysis, &analysis->findings.items[i], &plan->fixes[i]);
        if (!map_get(&told, key))
            print_fix(out, plan, &analysis->findings.items[i], &plan->fixes[i], recording_option);
        map_put(&told, key, 1);
    }
    map_free(&told);
    print_not_judged(out, analysis, "Not judged:");
    if (analysis->findings.count == 0)
        print_line(out, "%s", describe_no_findings(&plan->arena, analysis));
    else if (plan->edits.count > 0)
        print_line(out, "Together, the edits in --patch save about %s (%s of the run).",
                   DURATION(plan->saving_ns), PERCENTAGE(plan->saving_ns, analysis->run_ns));
    if (plan->edits.count > 0)
        print_range(out, "The saving may be", plan_range(plan));
    if (plan->held_back_saving_ns > 0)
        print_line(out, "With --likely, the edits would save about %s more.",
                   DURATION(plan->held_back_saving_ns));
    print_run_offer(out, "", analysis, run_offer_of_plan_ns(plan));
}
