#include "report/common/terminal.h"
#include "report/questions/question_reports.h"
#include "support/units.h"

static void print_row(FILE *out, const struct first_call *answer, const char *title, const char *first,
                      const char *later)
{
    if (answer->later_count > 0)
        print_line(out, "  %-22s %*s %*s", title, CELL(11, first), CELL(12, later));
    else
        print_line(out, "  %-22s %*s", title, CELL(11, first));
}

static void print_parts(FILE *out, const struct first_call *answer)
{
    print_row(out, answer, "", "first call", "later calls");
    for (int part = 0; part < PART_COUNT; part++)
        print_row(out, answer, time_part_title(part), DURATION(answer->first_ns[part]),
                  DURATION(answer->later_ns[part]));
    fputc('\n', out);
}

static void print_recurrences(FILE *out, const struct recording *recording, const struct first_call *answer)
{
    int64_t recurring_ns = 0;
    array_each (recurrence, &answer->recurrences)
        recurring_ns += recurrence->each_ns;
    if (recurring_ns == 0)
        print_line(out, "%s is true one-time cost, and no set-up recurs.", DURATION(answer->one_time_ns));
    else
        print_line(out,
                   "%s is true one-time cost. %s recurs in each later call:", DURATION(answer->one_time_ns),
                   DURATION(recurring_ns));
    array_each (recurrence, &answer->recurrences) {
        fputc('\n', out);
        print_at_site(out, recording, recurrence->stack, "%s: %s a call", recurrence->cause,
                      DURATION(recurrence->each_ns));
        print_line(out, "  fix: %s", recurrence->advice);
    }
}

void report_first_call_text(FILE *out, struct analysis *analysis, const struct first_call *answer)
{
    if (answer->later_count == 0)
        print_line(out, "%s ran once, for %s. It takes a second call to tell what recurs.", answer->name,
                   DURATION(answer->first_total_ns));
    else
        print_line(out, "%s ran %zu times. The first call took %s, and the later ones %s on average.",
                   answer->name, answer->first_count + answer->later_count, DURATION(answer->first_total_ns),
                   DURATION(answer->later_total_ns));
    fputc('\n', out);
    print_parts(out, answer);
    if (answer->later_count > 0)
        print_recurrences(out, analysis->recording, answer);
    if (answer->basis == BASIS_RANGE)
        return;
    fputs("\nA call counts from its first use of CUDA to its last", out);
    if (answer->basis == BASIS_PATTERN)
        fputs(", and the next is taken to begin where its lines start over", out);
    fputs(".\nAn NVTX range around it makes that exact.\n", out);
}
