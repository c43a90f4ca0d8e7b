#include "cli/common/cli.h"
#include "cli/common/reading.h"
#include "report/questions/question_reports.h"

static const char help[] =
    "Usage: cuadvise occupancy [OPTION...]\n\n"
    "Says how much of the GPU each kernel holds, why kernels did not run side by side, and what more\n"
    "streams could gain.\n\n" READING_OPTIONS_HELP "\nExamples:\n"
    "  cuadvise occupancy\n"
    "  cuadvise occupancy -i train.db --format json\n";

int command_occupancy(int count, char **arguments)
{
    struct reading reading = {0};
    int status = reading_read_options(&reading, help, count, arguments);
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
