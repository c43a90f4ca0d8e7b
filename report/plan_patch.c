#include "advisor/diff.h"
#include "analyzer/places.h"
#include "report/plan_report.h"
#include "report/terminal.h"
#include "support/path.h"
#include "support/units.h"

static const char *current_folder(struct arena *arena)
{
    const char *folder = path_resolve(arena, ".");
    return folder ? folder : "/";
}

static const char *place_of(struct plan *plan, size_t finding)
{
    return event_place(&plan->arena, plan->analysis->recording, plan->analysis->findings.items[finding].path->events[0]);
}

// print_line keeps a name with a line feed in it from ending the comment.
static void write_preamble(FILE *out, struct plan *plan, const char *root)
{
    print_line(out, "# cuadvise predicts that these edits save about %s (%.0f%% of the run).", DURATION(plan->saving_ns),
               100.0 * (double)plan->saving_ns / (double)plan->analysis->run_ns);
    if (!same_string(root, current_folder(&plan->arena)))
        print_line(out, "# Apply them in %s.", root);
    for (size_t i = 0; i < plan->analysis->findings.count; i++) {
        const struct fix *fix = &plan->fixes[i];
        if (fix->state < FIX_LIKELY || fix->made_by)
            continue;
        print_line(out, "# %s (%s): %s.", place_of(plan, i), fix->state == FIX_SAFE ? "safe" : "likely", fix->action);
        if (fix->state == FIX_LIKELY)
            print_line(out, "#   Assumes, as in the recorded run, that %s.", fix->assumption);
    }
}

static size_t count_fixes(const struct plan *plan, enum fix_state state)
{
    size_t count = 0;
    for (size_t i = 0; i < plan->analysis->findings.count; i++)
        count += plan->fixes[i].state == state;
    return count;
}

static void print_reasons(FILE *notes, struct plan *plan, enum fix_state state)
{
    for (size_t i = 0; i < plan->analysis->findings.count; i++) {
        if (plan->fixes[i].state == state)
            print_line(notes, "  %s (%s): %s", place_of(plan, i), plan->analysis->findings.items[i].detector->kind, plan->fixes[i].reason);
    }
}

void report_plan_patch(FILE *out, FILE *notes, struct plan *plan)
{
    const char *root = diff_root(&plan->arena, &plan->edits, current_folder(&plan->arena));
    size_t held_back = count_fixes(plan, FIX_HELD_BACK);
    size_t advised = count_fixes(plan, FIX_ADVICE);
    struct text diff = {0};
    diff_write(&diff, &plan->edits, root);
    if (diff.count > 0)
        write_preamble(out, plan, root);
    fwrite(text_string(&diff), 1, diff.count, out);
    text_free(&diff);
    fflush(out);
    if (!same_string(root, current_folder(&plan->arena)))
        print_line(notes, "cuadvise: the diff's paths start in %s: apply it there", root);
    if (held_back > 0)
        print_line(notes, "cuadvise: held back %zu edit%s that would save about %s, as the source does not prove %s safe; --likely includes %s:",
                   held_back, PLURAL(held_back), DURATION(plan->held_back_saving_ns), held_back == 1 ? "it" : "them", held_back == 1 ? "it" : "them");
    print_reasons(notes, plan, FIX_HELD_BACK);
    if (advised > 0)
        print_line(notes, "cuadvise: %zu finding%s no patch; `cuadvise suggest` has advice:", advised, advised == 1 ? " has" : "s have");
    print_reasons(notes, plan, FIX_ADVICE);
    if (plan->analysis->findings.count == 0)
        print_line(notes, "cuadvise: nothing worth fixing");
}
