#include "cli/common/cli.h"
#include "cli/common/reading.h"
#include "report/questions/question_reports.h"

static int run(int count, char **arguments)
{
    struct reading reading = {0};
    int status = command_line_read(&overlap_command, &reading, count, arguments);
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

const struct command overlap_command = {
    .name = "overlap",
    .summary = "say why copies did not run beside kernels",
    .usages = STRINGS("[OPTION...]"),
    .description = "Says why copies did not run beside kernels, and what narrow rows cost.",
    .options = reading_only_options,
    .examples = STRINGS("cuadvise overlap", "cuadvise overlap -i train.db --format json"),
    .run = run,
};
