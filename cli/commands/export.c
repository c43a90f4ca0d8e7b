#include <errno.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "cli/common/cli.h"
#include "cli/common/reading.h"
#include "report/trace/trace_report.h"
#include "store/destination.h"
#include "support/text.h"

struct export_job {
    struct reading reading;
    const char *output; // or NULL for standard output
};

static bool take_output(void *output, const struct given_option *given)
{
    *(const char **)output = same_string(given->value, "-") ? NULL : given->value;
    return true;
}

static const struct option_row options[] = {
    INPUT_OPTION(export_job, reading),
    {"output", "FILE", VALUE_OUTPUT_FILE, "write the trace here", TAKEN_BY(take_output, export_job, output),
     .letter = 'o', .by_default = "`-`, for standard output, unless that is a terminal",
     .details = "it replaces only an earlier trace or an empty file"},
    {0},
};

static int read_options(struct export_job *job, int count, char **arguments)
{
    int status = command_line_read(&export_command, job, count, arguments);
    if (status != GO_ON)
        return status;
    return has_no_more_arguments(count, arguments) ? GO_ON : EXIT_BAD_INPUT;
}

// Also one that was cut short, or indented afterwards.
static bool starts_like_trace(const char *start)
{
    return start[0] == '{' && strstr(start, "\"traceEvents\"");
}

static bool check_output(const char *path)
{
    if (!path && isatty(STDOUT_FILENO)) {
        complain("a trace is too long for a terminal: use `cuadvise export -o trace.json`, or a pipe");
        return false;
    }
    struct error error;
    if (path && !destination_check_output(path, "trace", starts_like_trace, &error)) {
        complain("%s", error.message);
        return false;
    }
    return true;
}

// Perfetto would open a part of a trace as if it were the whole run.
static void remove_partial_file(const char *path)
{
    struct stat status;
    if (lstat(path, &status) == 0 && S_ISREG(status.st_mode))
        unlink(path);
}

static bool write_file(const char *path, const struct analysis *analysis)
{
    FILE *file = fopen(path, "we");
    if (!file) {
        complain("cannot write %s: %s", path, strerror(errno));
        return false;
    }
    report_trace(file, analysis);
    bool has_failed = ferror(file);
    if (fclose(file) == 0 && !has_failed)
        return true;
    complain("cannot write %s: %s", path, strerror(errno));
    remove_partial_file(path);
    return false;
}

static int run(int count, char **arguments)
{
    struct export_job job = {0};
    int status = read_options(&job, count, arguments);
    if (status != GO_ON)
        return status;
    if (!check_output(job.output) || !reading_open(&job.reading))
        return EXIT_BAD_INPUT;
    status = EXIT_DONE;
    if (!job.output)
        report_trace(stdout, &job.reading.analysis);
    else if (!write_file(job.output, &job.reading.analysis))
        status = EXIT_BAD_INPUT;
    reading_close(&job.reading);
    return status;
}

const struct command export_command = {
    .name = "export",
    .summary = "write the timeline as a trace for Perfetto",
    .usages = STRINGS("[OPTION...]"),
    .description = "Writes the run's timeline as a trace for Perfetto (https://ui.perfetto.dev): calls, GPU "
                   "work, NVTX ranges and findings.",
    .options = options,
    .examples =
        STRINGS("cuadvise export -o trace.json", "cuadvise export -i 'rank*.db' | gzip > trace.json.gz"),
    .run = run,
};
