#include <errno.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "cli/common/cli.h"
#include "cli/common/reading.h"
#include "report/trace/trace_report.h"
#include "store/destination.h"
#include "support/text.h"

static const char help[] =
    "Usage: cuadvise export [OPTION...]\n\n"
    "Writes the run's timeline as a trace for Perfetto (https://ui.perfetto.dev): calls, GPU work, NVTX\n"
    "ranges and findings.\n\n" INPUT_OPTION_HELP
    "  -o, --output FILE     write the trace here (default: standard output, unless that is a terminal);\n"
    "                        it replaces only an earlier trace or an empty file\n\n"
    "Examples:\n"
    "  cuadvise export -o trace.json\n"
    "  cuadvise export -i 'rank*.db' | gzip > trace.json.gz\n";

struct export_job {
    struct reading reading;
    const char *output; // or NULL for standard output
};

static bool take_option(void *context, int option)
{
    struct export_job *job = context;
    if (option != 'o')
        return reading_take_option(&job->reading, option);
    job->output = same_string(optarg, "-") ? NULL : optarg;
    return true;
}

static int read_options(struct export_job *job, int count, char **arguments)
{
    static const struct option options[] = {
        {"input", required_argument, NULL, 'i'},
        {"output", required_argument, NULL, 'o'},
        {0},
    };
    int status = options_read(&(struct command_syntax){help, options, take_option}, job, count, arguments);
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

int command_export(int count, char **arguments)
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
