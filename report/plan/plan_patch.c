#include "advisor/edit/apply.h"
#include "advisor/edit/diff.h"
#include "analyzer/findings/loop_plans.h"
#include "analyzer/model/places.h"
#include "report/common/not_judged.h"
#include "report/common/run_offer.h"
#include "report/common/terminal.h"
#include "report/plan/plan_report.h"
#include "support/path.h"
#include "support/units.h"

static const char *current_folder(struct arena *arena)
{
    const char *folder = path_resolve(arena, ".");
    return folder ? folder : "/";
}

static const char *place_of(struct plan *plan, size_t finding)
{
    struct frame room;
    return frame_place(&plan->arena, plan->analysis->recording,
                       finding_site(plan->analysis, &plan->analysis->findings.items[finding], &room));
}

static void list_edits(FILE *out, struct plan *plan, const char *margin)
{
    for (size_t i = 0; i < plan->analysis->findings.count; i++) {
        const struct fix *fix = &plan->fixes[i];
        if (fix->state < FIX_LIKELY || fix->made_by)
            continue;
        print_line(out, "%s %s (%s): %s.", margin, place_of(plan, i),
                   fix->state == FIX_SAFE ? "safe" : "likely", fix->action);
        if (fix->state == FIX_LIKELY)
            print_line(out, "%s   Assumes, as in the recorded run, that %s.", margin, fix->assumption);
    }
}

// print_line keeps a name with a line feed in it from ending the comment.
static void write_preamble(FILE *out, struct plan *plan, const char *root)
{
    print_line(out, "# cuadvise predicts that these edits save about %s (%s of the run).",
               DURATION(plan->saving_ns), PERCENTAGE(plan->saving_ns, plan->analysis->run_ns));
    if (!same_string(root, current_folder(&plan->arena)))
        print_line(out, "# Apply them in %s.", root);
    list_edits(out, plan, "#");
}

// Paths through one line often have one reason, which is listed once.
static string_array list_reasons(struct plan *plan, enum fix_state state)
{
    string_array lines = {0};
    struct map listed = {0};
    for (size_t i = 0; i < plan->analysis->findings.count; i++) {
        const struct fix *fix = &plan->fixes[i];
        const char *reason = state == FIX_HELD_BACK ? fix->held_back_reason : fix->reason;
        const struct finding *finding = &plan->analysis->findings.items[i];
        bool is_told_with_loop = finding->loop && !finding_leads_loop(plan->analysis, finding);
        if (!reason || is_told_with_loop || (state == FIX_ADVICE && fix->state != FIX_ADVICE))
            continue;
        const char *line =
            arena_format(&plan->arena, "  %s (%s): %s", place_of(plan, i), finding->detector->kind, reason);
        if (!map_get(&listed, hash_string(line)))
            array_push(&lines, line);
        map_put(&listed, hash_string(line), 1);
    }
    map_free(&listed);
    return lines;
}

static void print_and_free(FILE *notes, string_array *lines)
{
    array_each (line, lines)
        print_line(notes, "%s", *line);
    array_free(lines);
}

void report_plan_left_out(FILE *notes, struct plan *plan)
{
    string_array held_back = list_reasons(plan, FIX_HELD_BACK);
    string_array advised = list_reasons(plan, FIX_ADVICE);
    if (held_back.count > 0)
        print_line(
            notes,
            "cuadvise: held back %zu edit%s that would save about %s, for want of proof in the source; "
            "--likely makes such edits:",
            held_back.count, PLURAL(held_back.count), DURATION(plan->held_back_saving_ns));
    print_and_free(notes, &held_back);
    if (advised.count > 0)
        print_line(notes, "cuadvise: no patch for the following, on which `cuadvise suggest` has advice:");
    print_and_free(notes, &advised);
    print_run_offer(notes, "cuadvise: ", plan->analysis, run_offer_of_plan_ns(plan));
    print_not_judged(notes, plan->analysis, "cuadvise: not judged, and so not patched:");
    if (plan->analysis->findings.count == 0 && analysis_judged_all(plan->analysis))
        print_line(notes, "cuadvise: nothing worth fixing");
}

void report_plan_patch(FILE *out, FILE *notes, struct plan *plan)
{
    const char *root = diff_root(&plan->arena, &plan->edits, current_folder(&plan->arena));
    struct text diff = {0};
    diff_write(&diff, &plan->edits, root);
    if (diff.count > 0)
        write_preamble(out, plan, root);
    fwrite(text_string(&diff), 1, diff.count, out);
    fflush(out);
    text_free(&diff);
    if (!same_string(root, current_folder(&plan->arena)))
        print_line(notes, "cuadvise: the diff's paths start in %s: apply it there", root);
    report_plan_left_out(notes, plan);
}

void report_plan_applied(FILE *notes, struct plan *plan)
{
    edited_source_list sources = edited_sources(&plan->edits);
    array_each (source, &sources)
        print_line(notes, "cuadvise: %s %s", (*source)->is_new ? "created" : "changed",
                   path_relative(&plan->arena, current_folder(&plan->arena), (*source)->path));
    if (sources.count > 0)
        print_line(notes,
                   "cuadvise: these edits should save about %s (%s of the run):", DURATION(plan->saving_ns),
                   PERCENTAGE(plan->saving_ns, plan->analysis->run_ns));
    else
        print_line(notes, "cuadvise: changed no file");
    list_edits(notes, plan, " ");
    array_free(&sources);
}
