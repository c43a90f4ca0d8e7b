#include "cli/analyze/choosing.h"
#include "cli/common/cli.h"
#include "cli/common/planning.h"
#include "report/analysis/analysis_report.h"
#include "report/html/html_report.h"
#include "report/sarif/sarif_report.h"
#include "support/words.h"

static const struct format {
    const char *name;
    void (*report)(FILE *out, struct analysis *analysis, const struct report_options *options);
    bool shows_patches;
    bool follows_top;
} formats[] = {
    {"text", report_analysis_text, .follows_top = true},
    {"json", report_analysis_json},
    {"sarif", report_analysis_sarif, .shows_patches = true},
    {"html", report_analysis_html, .shows_patches = true, .follows_top = true},
};

struct analyze_job {
    struct planning planning;
    struct choosing choosing;
    const struct format *format;
    struct report_options report;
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

static bool take_top(void *most_groups, const struct given_option *given)
{
    char *end;
    long count = strtol(given->value, &end, 10);
    *(size_t *)most_groups = same_string(given->value, "all") ? SIZE_MAX : (size_t)count;
    if (same_string(given->value, "all") || (*end == '\0' && count > 0))
        return true;
    complain("--top takes a number from 1 up, or `all`, and not '%s'", given->value);
    return false;
}

static const struct option_row options[] = {
    INPUT_OPTION(analyze_job, planning.reading),
    {"format", "FORMAT", VALUE_CHOICE, "the form of the report", TAKEN_BY(take_format, analyze_job, format),
     .choice = format_name, .by_default = "text"},
    {"top", "N", VALUE_OTHER, "show the N largest findings, or `all`",
     TAKEN_BY(take_top, analyze_job, report.most_groups), .by_default = "as many as fit the terminal",
     .details = "for text and html"},
    {"all", .help = "also list every wait and copy, with why it is needed, needless or unknown",
     STORED_IN(analyze_job, report.lists_all)},
    {"kind", "KINDS", VALUE_FINDING_KIND, "only these kinds or families, as in sync,copy.duplicate",
     TAKEN_BY(choosing_take_kinds, analyze_job, choosing)},
    {"file", "PATH", VALUE_FILE, "only calls made by way of this file, folder or pattern",
     STORED_IN(analyze_job, choosing.filter.files), .details = "may be repeated"},
    {"min-saving", "X", VALUE_OTHER, "only what saves at least this time or share, as in 5ms or 2%",
     TAKEN_BY(choosing_take_least_saving, analyze_job, choosing)},
    {"fail-on", "WHAT", VALUE_FINDING_KIND, "exit with 1 for a finding of these kinds, or of `any`",
     TAKEN_BY(choosing_take_gate, analyze_job, choosing),
     .details = "or, given a time or share, if all the findings together would save more"},
    {"baseline", "FILE", VALUE_FILE, "leave out the findings that this file accepts",
     STORED_IN(analyze_job, choosing.baseline_path)},
    {"write-baseline", "FILE", VALUE_OUTPUT_FILE, "write a baseline that accepts all findings",
     STORED_IN(analyze_job, choosing.new_baseline_path),
     .details = "`-` prints it in the place of the report"},
    COMPILE_COMMANDS_OPTION(analyze_job, planning),
    {0},
};

static void warn_of_idle_options(const struct analyze_job *job)
{
    size_t most_groups = job->report.most_groups;
    if (!job->format->follows_top && most_groups > 0 && most_groups < SIZE_MAX)
        complain("warning: --top does not shorten %s: --min-saving does", job->format->name);
    if (job->format->report == report_analysis_sarif && job->report.lists_all)
        complain("warning: --all adds nothing to sarif: the other formats list every wait and copy");
}

static int read_options(struct analyze_job *job, int count, char **arguments)
{
    count = planning_take_compiler_flags(&job->planning, count, arguments);
    int status = command_line_read(&analyze_command, job, count, arguments);
    if (status != GO_ON)
        return status;
    if (!reading_add_operands(&job->planning.reading, count, arguments))
        return EXIT_BAD_INPUT;
    warn_of_idle_options(job);
    if (job->format == formats || !choosing_prints_baseline(&job->choosing))
        return GO_ON;
    complain(
        "the baseline and the %s report cannot both go to standard output: give --write-baseline a file, "
        "or leave out --format",
        job->format->name);
    return EXIT_BAD_INPUT;
}

// The gate judges also what is beyond --top.
static bool choose_for_page(struct analyze_job *job)
{
    struct analysis *analysis = &job->planning.reading.analysis;
    struct narrowing *narrowing = &job->report.narrowing;
    narrowing->options = choosing_describe(&job->choosing, job->report.most_groups);
    if (narrowing->options)
        narrowing->saving_of_all = total_saving(analysis);
    if (!choosing_apply(&job->choosing, analysis))
        return false;
    narrowing->beyond_top = choosing_keep_largest(analysis, job->report.most_groups);
    return true;
}

static bool choose(struct analyze_job *job)
{
    if (job->format->report == report_analysis_html)
        return choose_for_page(job);
    return choosing_apply(&job->choosing, &job->planning.reading.analysis);
}

// With other flags, `suggest` could print another diff than the report shows.
static void pass_on_parser_options(struct analyze_job *job)
{
    struct planning *planning = &job->planning;
    struct arena *arena = &planning->reading.analysis.arena;
    struct text flags = {0};
    array_each (flag, &planning->compiler_flags)
        text_format(&flags, " %s", quote_word(arena, *flag));
    if (flags.count > 0)
        job->report.compiler_flags = arena_format(arena, " --%s", flags.items);
    if (planning->compile_commands)
        job->report.build_option =
            arena_format(arena, " -p %s", quote_word(arena, planning->compile_commands));
    text_free(&flags);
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
        pass_on_parser_options(job);
    }
    job->format->report(stdout, analysis, &job->report);
    if (job->report.patches)
        group_patches_free(&patches);
    job->report.patches = NULL;
    return true;
}

static int analyze(struct analyze_job *job)
{
    bool wants_report = !choosing_prints_baseline(&job->choosing);
    job->planning.reading.tells_of_estimates = true;
    job->planning.reading.wants_overview = wants_report && job->format->report != report_analysis_sarif;
    job->planning.reading.shows_not_judged = wants_report && job->format->report == report_analysis_text;
    bool is_reported = choosing_read_baseline(&job->choosing) && planning_open_recording(&job->planning) &&
                       choose(job) && (!wants_report || report(job));
    return is_reported ? choosing_conclude(&job->choosing) : EXIT_BAD_INPUT;
}

static int run(int count, char **arguments)
{
    struct analyze_job job = {.format = formats};
    int status = read_options(&job, count, arguments);
    if (status == GO_ON)
        status = analyze(&job);
    choosing_free(&job.choosing);
    planning_free(&job.planning);
    return status;
}

const struct command analyze_command = {
    .name = "analyze",
    .summary = "list the waste in a recording, by what fixing it would save",
    .usages = STRINGS("[OPTION...] [RECORDING...] [-- COMPILER_FLAG...]"),
    .description =
        "Lists the waste in a recording, by what fixing it would save. With several, of ranks or of "
        "different inputs, a call is needless only if it is so in all.",
    .options = options,
    .operands = VALUE_FILE,
    .notes =
        "A comment with `cuadvise: intended`, on a call's line or above it, accepts that call and keeps it "
        "from being patched. Only the patches in sarif and html need -p and compiler flags.",
    .examples =
        STRINGS("cuadvise analyze", "cuadvise analyze --kind sync --min-saving 2%",
                "cuadvise analyze --format html > report.html",
                "cuadvise analyze --baseline accepted.json --fail-on any", "cuadvise analyze rank*.db"),
    .run = run,
};
