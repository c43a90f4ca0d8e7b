#include "cli/common/cli.h"
#include "cli/common/reading.h"
#include "report/questions/profile_report.h"
#include "support/text.h"

static const char help[] =
    "Usage: cuadvise profile [OPTION...]\n\n"
    "Gives the time, the waiting time and the count of each CUDA function, and lists kernels and "
    "copies.\n\n" INPUT_OPTION_HELP
    "      --format FORMAT   text (the default), json, or csv as cuda_sync_analyzer writes it\n"
    "      --by-line         a row for each source line\n\n"
    "Examples:\n"
    "  cuadvise profile --by-line\n"
    "  cuadvise profile -i train.db --format csv > times.csv\n";

struct profile_command {
    struct reading reading;
    struct profile_options options;
    void (*report)(FILE *out, const struct profile *profile);
};

static bool set_format(struct profile_command *command, const char *format)
{
    command->options.uses_driver_names = same_string(format, "csv");
    if (same_string(format, "csv"))
        command->report = report_profile_csv;
    else if (same_string(format, "json"))
        command->report = report_profile_json;
    else
        command->report = same_string(format, "text") ? report_profile_text : NULL;
    if (!command->report)
        complain("unknown format '%s': use text, json or csv", format);
    return command->report != NULL;
}

enum {
    BY_LINE = FIRST_OWN_OPTION
};

static bool take_option(void *context, int option)
{
    struct profile_command *command = context;
    if (option == FORMAT_OPTION)
        return set_format(command, optarg);
    command->options.by_line |= option == BY_LINE;
    return option == BY_LINE || reading_take_option(&command->reading, option);
}

int command_profile(int count, char **arguments)
{
    struct profile_command command = {.report = report_profile_text};
    static const struct option options[] = {READING_OPTIONS, {"by-line", no_argument, NULL, BY_LINE}, {0}};
    int status =
        options_read(&(struct command_syntax){help, options, take_option}, &command, count, arguments);
    if (status != GO_ON)
        return status;
    if (!has_no_more_arguments(count, arguments) || !reading_open(&command.reading))
        return EXIT_BAD_INPUT;
    struct profile profile;
    profile_make(&profile, &command.reading.analysis, &command.options);
    command.report(stdout, &profile);
    profile_free(&profile);
    reading_close(&command.reading);
    return EXIT_DONE;
}
