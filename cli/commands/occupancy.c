#include "cli/common/cli.h"
#include "cli/common/reading.h"
#include "report/questions/question_reports.h"

static int run(int count, char **arguments)
{
    struct reading reading = {0};
    int status = command_line_read(&occupancy_command, &reading, count, arguments);
    if (status != GO_ON)
        return status;
    if (!has_no_more_arguments(count, arguments) || !reading_open(&reading))
        return EXIT_BAD_INPUT;
    struct concurrency concurrency;
    concurrency_find(&concurrency, &reading.analysis);
    if (reading.wants_json)
        report_occupancy_json(stdout, &reading.analysis, &concurrency);
    else
        report_occupancy_text(stdout, &reading.analysis, &concurrency);
    concurrency_free(&concurrency);
    reading_close(&reading);
    return EXIT_DONE;
}

const struct command occupancy_command = {
    .name = "occupancy",
    .summary = "say how much of the GPU each kernel holds, and what more streams could gain",
    .usages = STRINGS("[OPTION...]"),
    .description = "Says how much of the GPU each kernel holds, why kernels did not run side by side, and "
                   "what more streams could gain.",
    .options = reading_only_options,
    .examples = STRINGS("cuadvise occupancy", "cuadvise occupancy -i train.db --format json"),
    .run = run,
};
