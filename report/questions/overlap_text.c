#include "report/common/terminal.h"
#include "report/questions/question_reports.h"
#include "support/units.h"

static void print_verdict(FILE *out, const struct overlap *overlap)
{
    int64_t possible_ns = LESSER(overlap->copies_ns, overlap->kernels_ns);
    if (overlap->causes.count > 0)
        print_line(out, "They could have overlapped for %s more.", DURATION(overlap->missed_ns));
    else if (2 * overlap->together_ns >= possible_ns)
        print_line(out, "They overlap as far as they can.");
    else if (overlap->lacks_evidence)
        print_line(out,
                   "Whether they could overlap is unknown, as the recording does not tell which memory the "
                   "kernels use: record without --light.");
    else
        print_line(
            out,
            "No overlap was missed: each copy uses the same memory as the kernels near it, or is ordered "
            "against them. Overlap needs items with buffers and streams of their own.");
    if (overlap->copies_ns > 2 * overlap->kernels_ns)
        print_line(
            out,
            "The copies take longer than the kernels can hide: %s of them needs faster copies, or fewer.",
            DURATION(overlap->copies_ns - overlap->kernels_ns));
}

void report_overlap_text(FILE *out, struct analysis *analysis, const struct overlap *overlap)
{
    const struct recording *recording = analysis->recording;
    if (overlap->copies_ns == 0 || overlap->kernels_ns == 0) {
        print_line(out, "Nothing could overlap: the run has no %s.",
                   overlap->kernels_ns == 0 ? "kernels" : "copies between host and device");
    } else {
        print_line(out,
                   "Copies ran for %s and kernels for %s, and both at once for %s (%s of the copies' time).",
                   DURATION(overlap->copies_ns), DURATION(overlap->kernels_ns),
                   DURATION(overlap->together_ns), PERCENTAGE(overlap->together_ns, overlap->copies_ns));
        print_verdict(out, overlap);
    }
    array_each (cause, &overlap->causes) {
        fputc('\n', out);
        print_at_site(out, recording, analysis_event(analysis, cause->event)->stack, "%s: %s not overlapped",
                      obstacle_cause(cause->kind), DURATION(cause->time_ns));
        print_line(out, "  fix: %s", obstacle_advice(cause->kind));
    }
    array_each (rows, &overlap->narrow_rows) {
        fputc('\n', out);
        print_at_site(out, recording, analysis_event(analysis, rows->event)->stack, "%s: %s in place of %s",
                      narrow_rows_evidence(analysis, rows), DURATION(rows->recorded_ns),
                      DURATION(rows->contiguous_ns));
        print_line(out, "  fix: %s", narrow_rows_advice(analysis, rows));
    }
}
