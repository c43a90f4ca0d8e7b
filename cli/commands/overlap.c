#include "cli/common/cli.h"
#include "cli/common/reading.h"
#include "report/questions/question_reports.h"

static const char help[] =
    "Usage: cuadvise overlap [OPTION...]\n\n"
    "Says why copies did not run beside kernels, and what narrow rows cost.\n\n" READING_OPTIONS_HELP
    "\nExamples:\n"
    "  cuadvise overlap\n"
    "  cuadvise overlap -i train.db --format json\n";

int command_overlap(int count, char **arguments)
{
    struct reading reading = {0};
    int status = reading_read_options(&reading, help, count, arguments);
    if (status != GO_ON)
        return status;
    if (!has_no_more_arguments(count, arguments) || !reading_open(&reading))
        return EXIT_BAD_INPUT;
    struct overlap overlap;
    overlap_find(&overlap, &reading.analysis);
    if (reading.wants_json)
        report_overlap_json(stdout, &reading.analysis, &overlap);
    else
        report_overlap_text(stdout, &reading.analysis, &overlap);
    overlap_free(&overlap);
    reading_close(&reading);
    return EXIT_DONE;
}
