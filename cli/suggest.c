#include "cli/cli.h"
#include "cli/reading.h"
#include "report/plan_report.h"

static const char help[] =
    "Usage: cuadvise suggest [OPTION...] [ID...] [-- COMPILER_FLAG...]\n\n"
    "Describes the fix for each finding, or for those with these IDs.\n\n"
    "  -i, --input FILE      the recording (default: " DEFAULT_RECORDING ")\n"
    "      --patch           print the edits as a unified diff\n"
    "      --likely          also make edits that only the recording supports, and state what they assume\n"
    "      --format FORMAT   text (the default) or json\n\n"
    "Flags after -- go to the parser: give it the -I and -D flags that the build needs.\n\n"
    "Examples:\n"
    "  cuadvise suggest\n"
    "  cuadvise suggest --patch > fix.diff && patch -p1 < fix.diff\n"
    "  cuadvise suggest --patch --likely 3f9a1c -- -DDOUBLE -I../include\n";

struct suggest_job {
    struct reading reading;
    struct plan_request request;
    string_array ids;
    bool wants_patch;
};

static int take_compiler_flags(struct suggest_job *job, int count, char **arguments)
{
    for (int i = 1; i < count; i++) {
        if (!same_string(arguments[i], "--"))
            continue;
        for (int flag = i + 1; flag < count; flag++)
            array_push(&job->request.settings.extra_flags, arguments[flag]);
        return i;
    }
    return count;
}

// Returns -1 to go on, or the exit status.
static int read_options(struct suggest_job *job, int count, char **arguments)
{
    enum {
        PATCH = FIRST_OWN_OPTION,
        LIKELY
    };
    static const struct option options[] = {
        {"input", required_argument, NULL, 'i'}, {"format", required_argument, NULL, FORMAT_OPTION},
        {"patch", no_argument, NULL, PATCH},     {"likely", no_argument, NULL, LIKELY},
        {"help", no_argument, NULL, 'h'},        {0},
    };
    for (int option; (option = getopt_long(count, arguments, ":i:h", options, NULL)) != -1;) {
        switch (option) {
        case PATCH:
            job->wants_patch = true;
            break;
        case LIKELY:
            job->request.allows_likely = true;
            break;
        case 'h':
            fputs(help, stdout);
            return EXIT_DONE;
        default:
            if (!reading_take_option(&job->reading, "suggest", option, arguments))
                return EXIT_BAD_INPUT;
        }
    }
    for (int i = optind; i < count; i++)
        array_push(&job->ids, arguments[i]);
    if (!job->wants_patch || !job->reading.wants_json)
        return -1;
    complain("--patch prints a diff, not JSON: give only one of --patch and --format json");
    return EXIT_BAD_INPUT;
}

static bool select_findings(struct suggest_job *job)
{
    struct analysis *analysis = &job->reading.analysis;
    bool *is_wanted = arena_allocate(&analysis->arena, analysis->findings.count, sizeof *is_wanted);
    array_each (id, &job->ids) {
        const struct finding *finding = reading_find(&job->reading, *id);
        if (!finding)
            return false;
        is_wanted[finding - analysis->findings.items] = true;
        job->request.is_wanted = is_wanted;
    }
    return true;
}

static int suggest(struct suggest_job *job)
{
    struct arena *arena = &job->reading.analysis.arena;
    if (!select_findings(job))
        return EXIT_BAD_INPUT;
    job->request.recording_path = job->reading.path;
    job->request.settings.own_headers = installed_path(arena, DATA_PATH "/headers");
    job->request.settings.toolkit = find_toolkit(arena);
    struct plan plan;
    plan_make(&plan, &job->reading.analysis, &job->request);
    if (job->wants_patch)
        report_plan_patch(stdout, stderr, &plan);
    else if (job->reading.wants_json)
        report_plan_json(stdout, &plan);
    else
        report_plan_text(stdout, &plan, recording_option(arena, job->reading.path));
    plan_free(&plan);
    return EXIT_DONE;
}

int command_suggest(int count, char **arguments)
{
    struct suggest_job job = {.reading.path = DEFAULT_RECORDING};
    int status = read_options(&job, take_compiler_flags(&job, count, arguments), arguments);
    if (status < 0 && !reading_open(&job.reading))
        status = EXIT_BAD_INPUT;
    if (status < 0) {
        status = suggest(&job);
        reading_close(&job.reading);
    }
    array_free(&job.ids);
    array_free(&job.request.settings.extra_flags);
    return status;
}
