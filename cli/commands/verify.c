#include <math.h>
#include <unistd.h>

#include "cli/common/child.h"
#include "cli/common/cli.h"
#include "cli/common/command_note.h"
#include "cli/common/planning.h"
#include "cli/common/run_settings.h"
#include "report/common/terminal.h"
#include "report/plan/verification_report.h"
#include "support/path.h"
#include "verifier/verification.h"

enum {
    DEFAULT_TIMED_RUNS = 5,
    MOST_TIMED_RUNS = 10000,
    LONGEST_TIMEOUT_SECONDS = 1000000,
};

struct verify_job {
    struct arena arena;
    struct planning planning;
    struct verify_request request;
    struct run_time_fixes fixes;
};

// NAN, which is in no range, if the value is not a number.
static double number_of(const struct given_option *given)
{
    char *end;
    double number = strtod(given->value, &end);
    return *end == '\0' ? number : NAN;
}

static bool take_tolerance(void *tolerance, const struct given_option *given)
{
    double number = number_of(given);
    *(double *)tolerance = number;
    return (number >= 0 && number < 1) || option_refuse(given, "a share below 1, such as 1e-5");
}

static bool take_run_count(void *field, const struct given_option *given)
{
    unsigned *count = field;
    double number = number_of(given);
    *count = number >= 1 && number <= MOST_TIMED_RUNS ? (unsigned)number : 0;
    return (*count > 0 && *count == number) || option_refuse(given, "a whole number from 1 to 10000");
}

static bool take_timeout(void *field, const struct given_option *given)
{
    int64_t *timeout_ns = field;
    double number = number_of(given);
    *timeout_ns = number > 0 && number <= LONGEST_TIMEOUT_SECONDS ? (int64_t)(number * 1e9) : 0;
    return *timeout_ns > 0 || option_refuse(given, "a number of seconds above 0, up to a million");
}

static bool take_pattern(void *field, const struct given_option *given)
{
    struct comparison_rules *rules = field;
    regex_t pattern;
    int problem = regcomp(&pattern, given->value, REG_EXTENDED | REG_NOSUB);
    if (problem == 0) {
        array_push(&rules->ignored, pattern);
        return true;
    }
    char reason[256];
    regerror(problem, &pattern, reason, sizeof reason);
    complain("--ignore needs a regular expression as for `grep -E`, and not '%s': %s", given->value, reason);
    return false;
}

static bool take_standard_input(void *path, const struct given_option *given)
{
    if (!path_is_file(given->value) || access(given->value, R_OK) != 0)
        return option_refuse(given, "an ordinary file, which each run can read anew");
    return option_set_string(path, given);
}

static bool take_unedited(void *context, const struct given_option *given)
{
    (void)given;
    struct verify_job *job = context;
    job->request.unedited = &job->fixes;
    return true;
}

static const struct option_row options[] = {
    {"build", "COMMAND", VALUE_PROGRAM, "builds the program, from the current folder",
     STORED_IN(verify_job, request.build_command)},
    {"run", "COMMAND", VALUE_PROGRAM, "runs the program", STORED_IN(verify_job, request.run_commands),
     .by_default = "as recorded", .details = "repeat it for more inputs; the first is timed"},
    {"root", "FOLDER", VALUE_FOLDER, "the tree to copy", STORED_IN(verify_job, request.root),
     .by_default = "the current folder, or the nearest with all edits"},
    {"stdin", "FILE", VALUE_FILE, "the program's standard input",
     TAKEN_BY(take_standard_input, verify_job, request.input_path), .by_default = "none"},
    {"output", "FILE", VALUE_OUTPUT_FILE, "a file that the program writes, to compare as well",
     STORED_IN(verify_job, request.output_paths), .details = "may be repeated",
     .why_only_a_file = "that is always compared, so leave the option out"},
    {"tolerance", "X", VALUE_OTHER, "let each number differ by this share of itself, such as 1e-5",
     TAKEN_BY(take_tolerance, verify_job, request.rules.tolerance)},
    {"ignore", "REGEX", VALUE_OTHER, "do not compare lines that match",
     TAKEN_BY(take_pattern, verify_job, request.rules), .details = "may be repeated"},
    {"check", "COMMAND", VALUE_PROGRAM, "judges each run, in the place of the comparison",
     STORED_IN(verify_job, request.check_command),
     .details = "it gets the run's output on standard input, and the files in $CUADVISE_ACTUAL and "
                "$CUADVISE_EXPECTED"},
    {"runs", "N", VALUE_OTHER, "timed runs of each program",
     TAKEN_BY(take_run_count, verify_job, request.timed_runs), .by_default = "5"},
    {"timeout", "SECONDS", VALUE_OTHER, "when a run counts as hung",
     TAKEN_BY(take_timeout, verify_job, request.timeout_ns),
     .by_default = "ten times the original's time, and more"},
    {"keep", .help = "keep the scratch folder", STORED_IN(verify_job, request.keeps_scratch)},
    {"unedited", .help = "verify the fixes of `cuadvise run`, which need no build",
     TAKEN_BY_JOB(take_unedited)},
    {"diff", "FILE", VALUE_FILE, "verify this unified diff, as a whole, and need no recording",
     STORED_IN(verify_job, request.diff_path)},
    INPUT_OPTION(verify_job, planning.reading),
    FORMAT_OPTION(verify_job, planning.reading),
    COMPILE_COMMANDS_OPTION(verify_job, planning),
    LIKELY_OPTION(verify_job, planning),
    {0},
};

static bool has_planning_options(const struct planning *planning)
{
    return planning->ids.count > 0 || planning->request.allows_likely || planning->compile_commands ||
           planning->compiler_flags.count > 0;
}

static const char *conflict_of_options(const struct verify_job *job)
{
    const struct verify_request *request = &job->request;
    if (request->unedited &&
        (request->build_command || request->diff_path || has_planning_options(&job->planning)))
        return "--unedited runs the program as it is: leave out --build, --diff, the IDs, --likely, -p and "
               "the flags after --";
    if (!request->unedited && !request->build_command)
        return "say how to build the program, as in `cuadvise verify --build make`";
    if (request->diff_path && has_planning_options(&job->planning))
        return "--diff is verified as a whole: leave out the IDs, --likely, -p and the flags after --, which "
               "are for cuadvise's own edits";
    if (request->check_command && (request->rules.tolerance > 0 || request->rules.ignored.count > 0))
        return "--check takes the place of the comparison: leave out --tolerance and --ignore";
    return NULL;
}

static int read_options(struct verify_job *job, int count, char **arguments)
{
    count = planning_take_compiler_flags(&job->planning, count, arguments);
    int status = command_line_read(&verify_command, job, count, arguments);
    if (status != GO_ON)
        return status;
    planning_take_ids(&job->planning, count, arguments);
    const char *conflict = conflict_of_options(job);
    if (!conflict)
        return GO_ON;
    complain("%s", conflict);
    return EXIT_BAD_INPUT;
}

static bool find_command(struct verify_job *job)
{
    const struct reading *reading = &job->planning.reading;
    if (command_note_load(&job->arena, reading_first_path(reading), &job->request.noted) ||
        job->request.run_commands.count > 0)
        return true;
    if (job->request.diff_path)
        complain("say how to run the program, as in `--run ./app`");
    else
        print_line(stderr,
                   "cuadvise: say how to run the program, with --run: %s was not recorded by you on this "
                   "machine, so its command is not trusted. It was: %s",
                   reading->path, reading->recording.runs.items[0].command);
    return false;
}

static void tell(const char *progress)
{
    complain("%s", progress);
}

static bool plan_fixes(struct verify_job *job)
{
    const char *library = run_library(&job->arena);
    if (!library || !planning_open_recording(&job->planning))
        return false;
    struct run_choices choices = {EVERY_FIX, .kept_bytes = DEFAULT_KEPT_BYTES};
    const char *sites =
        run_sites_text(&job->arena, &job->planning.reading.analysis, EVERY_FIX, &job->fixes.saving_ns);
    const char *plan_setting = run_plan_setting(&job->arena, &choices, sites);
    if (plan_setting) {
        child_add_preload(&job->arena, child_preload_name(&job->arena, library), &job->fixes.settings);
        array_push(&job->fixes.settings, plan_setting);
    }
    return true;
}

static bool prepare(struct verify_job *job)
{
    if (job->request.unedited)
        return plan_fixes(job);
    if (job->request.diff_path)
        return true;
    job->request.analysis = &job->planning.reading.analysis;
    return planning_open(&job->planning);
}

static int verify(struct verify_job *job)
{
    struct verify_request *request = &job->request;
    struct reading *reading = &job->planning.reading;
    if (!prepare(job) || !find_command(job))
        return EXIT_BAD_INPUT;
    request->plan = job->planning.request;
    request->plan.recording_path = reading->path;
    request->delay_library = installed_path(&job->arena, LIBRARY_PATH "/libcuadvise-delays.so");
    struct outcome outcome;
    struct error error;
    bool has_verdict = verification_run(&outcome, request, &error);
    if (!has_verdict)
        complain("%s", error.message);
    else if (reading->wants_json)
        report_verification_json(stdout, stderr, &outcome, request->analysis);
    else
        report_verification_text(stdout, stderr, &outcome, request->analysis);
    int status = outcome.rejections.count > 0 ? EXIT_CHECK_FAILED : EXIT_DONE;
    outcome_free(&outcome);
    return has_verdict ? status : EXIT_BAD_INPUT;
}

static int run(int count, char **arguments)
{
    struct verify_job job = {
        .request = {.timed_runs = DEFAULT_TIMED_RUNS, .tell = tell},
    };
    int status = read_options(&job, count, arguments);
    if (status == GO_ON)
        status = verify(&job);
    array_each (pattern, &job.request.rules.ignored)
        regfree(pattern);
    array_free(&job.request.rules.ignored);
    array_free(&job.request.run_commands);
    array_free(&job.request.output_paths);
    array_free(&job.request.noted.words);
    array_free(&job.fixes.settings);
    planning_free(&job.planning);
    arena_free(&job.arena);
    return status;
}

const struct command verify_command = {
    .name = "verify",
    .summary = "try the diff in a scratch copy, drop the edits that fail, measure the rest",
    .usages = STRINGS("--build COMMAND [OPTION...] [ID...] [-- COMPILER_FLAG...]", "--unedited [OPTION...]"),
    .description = "Builds and runs the original and the patched program in a scratch copy of your tree, "
                   "also with delays in the GPU's streams. Drops the edits that change the results, prints "
                   "the diff that passed, and measures the saving. Exits with 1 if an edit failed.",
    .options = options,
    .examples = STRINGS(
        "cuadvise verify --build make > fix.diff",
        "cuadvise verify --likely --build make --run './app small.in' --run './app odd.in' --tolerance 1e-5",
        "cuadvise verify --diff mine.diff --build 'cmake -B build && cmake --build build' --run build/app"),
    .run = run,
};
