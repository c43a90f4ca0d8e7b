#include "cli/analyze/choosing.h"
#include "cli/common/cli.h"
#include "cli/common/planning.h"
#include "report/analysis/analysis_report.h"
#include "report/html/html_report.h"
#include "report/sarif/sarif_report.h"

static const char help[] =
    "Usage: cuadvise analyze [OPTION...] [RECORDING...] [-- COMPILER_FLAG...]\n\n"
    "Lists the waste in a recording, by what fixing it would save. With several, of ranks or of different\n"
    "inputs, a call is needless only if it is so in all.\n\n" INPUT_OPTION_HELP
    "      --format FORMAT   text (the default), json, sarif or html\n"
    "      --top N           show the N largest, or `all` (default: as many as fit the terminal)\n"
    "      --all             also list every wait and copy, with why it is needed, needless or unknown\n"
    "      --kind KINDS      only these kinds or families, as in sync,copy.duplicate\n"
    "      --file FILE       only calls made by way of this file, folder or pattern; may be repeated\n"
    "      --min-saving X    only what saves at least this time or share, as in 5ms or 2%\n"
    "      --fail-on WHAT    exit with 1 for a finding of these kinds, or of `any`; or, given a time or "
    "share,\n"
    "                        if all the findings together would save more\n"
    "      --baseline FILE   leave out the findings that this file accepts\n"
    "      --write-baseline FILE\n"
    "                        write such a file, with all findings\n" COMPILE_COMMANDS_HELP "\n"
    "A comment with `cuadvise: intended`, on a call's line or above it, accepts that call and keeps it from\n"
    "being patched. Only the patches in sarif and html need -p and compiler flags.\n\n"
    "Examples:\n"
    "  cuadvise analyze\n"
    "  cuadvise analyze --kind sync --min-saving 2%\n"
    "  cuadvise analyze --format html > report.html\n"
    "  cuadvise analyze --baseline accepted.json --fail-on any\n"
    "  cuadvise analyze rank*.db\n";

static const struct format {
    const char *name;
    void (*report)(FILE *out, struct analysis *analysis, const struct report_options *options);
    bool shows_patches;
} formats[] = {
    {"text", report_analysis_text},
    {"json", report_analysis_json},
    {"sarif", report_analysis_sarif, .shows_patches = true},
    {"html", report_analysis_html, .shows_patches = true},
};

struct analyze_job {
    struct planning planning;
    struct choosing choosing;
    const struct format *format;
    struct report_options report;
};

static bool set_format(struct analyze_job *job, const char *name)
{
    for (job->format = formats; job->format < formats + COUNT_OF(formats); job->format++) {
        if (same_string(job->format->name, name))
            return true;
    }
    complain("unknown format '%s': use text, json, sarif or html", name);
    return false;
}

static bool set_top(struct analyze_job *job, const char *text)
{
    char *end;
    long count = strtol(text, &end, 10);
    job->report.most_groups = same_string(text, "all") ? SIZE_MAX : (size_t)count;
    if (same_string(text, "all") || (*end == '\0' && count > 0))
        return true;
    complain("--top takes a number from 1 up, or `all`, and not '%s'", text);
    return false;
}

enum {
    ALL = FIRST_OPTION_AFTER_PLANNING,
    TOP,
    KIND,
    IN_FILE,
    MIN_SAVING,
    FAIL_ON,
    BASELINE,
    WRITE_BASELINE,
};

static bool take_option(void *context, int option)
{
    struct analyze_job *job = context;
    struct choosing *choosing = &job->choosing;
    switch (option) {
    case ALL:
        job->report.lists_all = true;
        return true;
    case TOP:
        return set_top(job, optarg);
    case KIND:
        return choosing_add_kinds(choosing, optarg);
    case IN_FILE:
        array_push(&choosing->filter.files, optarg);
        return true;
    case MIN_SAVING:
        return choosing_set_least_saving(choosing, optarg);
    case FAIL_ON:
        return choosing_add_to_gate(choosing, optarg);
    case BASELINE:
        choosing->baseline_path = optarg;
        return true;
    case WRITE_BASELINE:
        choosing->new_baseline_path = optarg;
        return true;
    case FORMAT_OPTION:
        return set_format(job, optarg);
    default:
        return planning_take_option(&job->planning, option);
    }
}

static int read_options(struct analyze_job *job, int count, char **arguments)
{
    static const struct option options[] = {
        READING_OPTIONS,
        {"compile-commands", required_argument, NULL, 'p'},
        {"all", no_argument, NULL, ALL},
        {"top", required_argument, NULL, TOP},
        {"kind", required_argument, NULL, KIND},
        {"file", required_argument, NULL, IN_FILE},
        {"min-saving", required_argument, NULL, MIN_SAVING},
        {"fail-on", required_argument, NULL, FAIL_ON},
        {"baseline", required_argument, NULL, BASELINE},
        {"write-baseline", required_argument, NULL, WRITE_BASELINE},
        {0},
    };
    count = planning_take_compiler_flags(&job->planning, count, arguments);
    int status = options_read(&(struct command_syntax){help, options, take_option}, job, count, arguments);
    if (status != GO_ON)
        return status;
    for (; optind < count; optind++) {
        if (!reading_add_input(&job->planning.reading, arguments[optind]))
            return EXIT_BAD_INPUT;
    }
    return GO_ON;
}

static bool report(struct analyze_job *job)
{
    struct analysis *analysis = &job->planning.reading.analysis;
    struct group_patches patches;
    job->report.recording_option = reading_options(&job->planning.reading);
    job->report.overview = &job->planning.reading.overview;
    job->report.gate = gate_is_set(&job->choosing.gate) ? &job->choosing.gate : NULL;
    if (job->format->shows_patches) {
        if (!planning_prepare(&job->planning))
            return false;
        group_patches_make(&patches, analysis, &job->planning.request);
        job->report.patches = &patches;
    }
    job->format->report(stdout, analysis, &job->report);
    if (job->report.patches)
        group_patches_free(&patches);
    job->report.patches = NULL;
    return true;
}

static int analyze(struct analyze_job *job)
{
    job->planning.reading.tells_of_estimates = true;
    job->planning.reading.wants_overview = job->format->report != report_analysis_sarif;
    job->planning.reading.shows_not_judged = job->format->report == report_analysis_text;
    bool is_reported = choosing_read_baseline(&job->choosing) && planning_open_recording(&job->planning) &&
                       choosing_apply(&job->choosing, &job->planning.reading.analysis) && report(job);
    return is_reported ? choosing_conclude(&job->choosing) : EXIT_BAD_INPUT;
}

int command_analyze(int count, char **arguments)
{
    struct analyze_job job = {.format = formats};
    int status = read_options(&job, count, arguments);
    if (status == GO_ON)
        status = analyze(&job);
    choosing_free(&job.choosing);
    planning_free(&job.planning);
    return status;
}
