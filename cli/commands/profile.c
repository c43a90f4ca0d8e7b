#include "cli/common/cli.h"
#include "cli/common/reading.h"
#include "report/questions/profile_report.h"

static const struct format {
    const char *name;
    void (*report)(FILE *out, const struct profile *profile);
    bool uses_driver_names;
} formats[] = {
    {"text", report_profile_text},
    {"json", report_profile_json},
    {"csv", report_profile_csv, .uses_driver_names = true},
};

struct profile_job {
    struct reading reading;
    struct profile_options options;
    const struct format *format;
};

static const char *format_name(size_t index)
{
    return index < COUNT_OF(formats) ? formats[index].name : NULL;
}

static bool take_format(void *format, const struct given_option *given)
{
    *(const struct format **)format = &formats[given->choice];
    return true;
}

static const struct option_row options[] = {
    INPUT_OPTION(profile_job, reading),
    {"format", "FORMAT", VALUE_CHOICE, "the form of the report", TAKEN_BY(take_format, profile_job, format),
     .choice = format_name, .by_default = "text", .details = "csv is as cuda_sync_analyzer writes it"},
    {"by-line", .help = "a row for each source line", STORED_IN(profile_job, options.by_line)},
    {0},
};

static int run(int count, char **arguments)
{
    struct profile_job job = {.format = formats};
    int status = command_line_read(&profile_command, &job, count, arguments);
    if (status != GO_ON)
        return status;
    if (!has_no_more_arguments(count, arguments) || !reading_open(&job.reading))
        return EXIT_BAD_INPUT;
    struct profile profile;
    job.options.uses_driver_names = job.format->uses_driver_names;
    profile_make(&profile, &job.reading.analysis, &job.options);
    job.format->report(stdout, &profile);
    profile_free(&profile);
    reading_close(&job.reading);
    return EXIT_DONE;
}

const struct command profile_command = {
    .name = "profile",
    .summary = "give the time and the waiting time of each CUDA function",
    .usages = STRINGS("[OPTION...]"),
    .description =
        "Gives the time, the waiting time and the count of each CUDA function, and lists kernels and copies.",
    .options = options,
    .examples =
        STRINGS("cuadvise profile --by-line", "cuadvise profile -i train.db --format csv > times.csv"),
    .run = run,
};
