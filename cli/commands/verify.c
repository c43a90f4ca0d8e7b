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

static const char help[] =
    "Usage: cuadvise verify --build COMMAND [OPTION...] [ID...] [-- COMPILER_FLAG...]\n"
    "       cuadvise verify --unedited [OPTION...]\n\n"
    "Builds and runs the original and the patched program in a scratch copy of your tree, also with\n"
    "delays in the GPU's streams. Drops the edits that change the results, prints the diff that passed,\n"
    "and measures the saving. Exits with 1 if an edit failed.\n\n"
    "      --build COMMAND   builds the program, from the current folder\n"
    "      --run COMMAND     runs it (default: as recorded); repeat it for more inputs; the first is timed\n"
    "      --root FOLDER     the tree to copy (default: the current folder, or the nearest with all edits)\n"
    "      --stdin FILE      the program's standard input (default: none)\n"
    "      --output FILE     a file that the program writes, to compare as well; may be repeated\n"
    "      --tolerance X     let each number differ by this share of itself, such as 1e-5\n"
    "      --ignore REGEX    do not compare lines that match; may be repeated\n"
    "      --check COMMAND   judges each run instead, from its output on standard input, or from the files\n"
    "                        in $CUADVISE_ACTUAL and $CUADVISE_EXPECTED\n"
    "      --runs N          timed runs of each program (default: 5)\n"
    "      --timeout SECONDS when a run counts as hung (default: ten times the original's time, and more)\n"
    "      --keep            keep the scratch folder\n"
    "      --unedited        verify the fixes of `cuadvise run`, which need no build\n"
    "      --diff FILE       verify this unified diff, as a whole, and need no recording\n" PLANNING_HELP "\n"
    "Examples:\n"
    "  cuadvise verify --build make > fix.diff\n"
    "  cuadvise verify --likely --build make --run './app small.in' --run './app odd.in' --tolerance 1e-5\n"
    "  cuadvise verify --diff mine.diff --build 'cmake -B build && cmake --build build' --run build/app\n";

enum {
    DEFAULT_TIMED_RUNS = 5,
    MOST_TIMED_RUNS = 10000,
    LONGEST_TIMEOUT_SECONDS = 1000000,
};

enum {
    BUILD = FIRST_OPTION_AFTER_PLANNING,
    RUN,
    ROOT,
    STDIN,
    OUTPUT,
    TOLERANCE,
    IGNORE,
    CHECK,
    RUNS,
    TIMEOUT,
    KEEP,
    DIFF,
    UNEDITED,
};

static const struct option options[] = {
    PLANNING_OPTIONS,
    {"build", required_argument, NULL, BUILD},
    {"run", required_argument, NULL, RUN},
    {"root", required_argument, NULL, ROOT},
    {"stdin", required_argument, NULL, STDIN},
    {"output", required_argument, NULL, OUTPUT},
    {"tolerance", required_argument, NULL, TOLERANCE},
    {"ignore", required_argument, NULL, IGNORE},
    {"check", required_argument, NULL, CHECK},
    {"runs", required_argument, NULL, RUNS},
    {"timeout", required_argument, NULL, TIMEOUT},
    {"keep", no_argument, NULL, KEEP},
    {"diff", required_argument, NULL, DIFF},
    {"unedited", no_argument, NULL, UNEDITED},
    {0},
};

struct verify_job {
    struct arena arena;
    struct planning planning;
    struct verify_request request;
    struct run_time_fixes fixes;
};

// NAN, which is in no range, if the option's value is not a number.
static double option_number(void)
{
    char *end;
    double number = strtod(optarg, &end);
    return end > optarg && *end == '\0' ? number : NAN;
}

static bool refuse_value(const char *option, const char *wanted)
{
    complain("%s needs %s, not '%s'", option, wanted, optarg);
    return false;
}

static bool take_tolerance(struct comparison_rules *rules)
{
    rules->tolerance = option_number();
    return (rules->tolerance >= 0 && rules->tolerance < 1) ||
           refuse_value("--tolerance", "a share below 1, such as 1e-5");
}

static bool take_run_count(struct verify_request *request)
{
    double number = option_number();
    request->timed_runs = number >= 1 && number <= MOST_TIMED_RUNS ? (unsigned)number : 0;
    return (request->timed_runs > 0 && request->timed_runs == number) ||
           refuse_value("--runs", "a whole number from 1 to 10000");
}

static bool take_timeout(struct verify_request *request)
{
    double number = option_number();
    request->timeout_ns = number > 0 && number <= LONGEST_TIMEOUT_SECONDS ? (int64_t)(number * 1e9) : 0;
    return request->timeout_ns > 0 ||
           refuse_value("--timeout", "a number of seconds above 0, up to a million");
}

static bool take_pattern(struct comparison_rules *rules)
{
    regex_t pattern;
    int problem = regcomp(&pattern, optarg, REG_EXTENDED | REG_NOSUB);
    if (problem == 0) {
        array_push(&rules->ignored, pattern);
        return true;
    }
    char reason[256];
    regerror(problem, &pattern, reason, sizeof reason);
    complain("--ignore needs a regular expression as for `grep -E`, not '%s': %s", optarg, reason);
    return false;
}

// An empty command would pass for one that works, and an empty pattern would match every line.
static bool has_value(int option)
{
    for (const struct option *known = options; known->name; known++) {
        if (known->val == option && known->has_arg == required_argument && optarg[0] == '\0') {
            complain("--%s needs a value, and was given an empty one", known->name);
            return false;
        }
    }
    return true;
}

static bool take_input(struct verify_job *job)
{
    job->request.input_path = path_is_file(optarg) && access(optarg, R_OK) == 0 ? optarg : NULL;
    return job->request.input_path ||
           refuse_value("--stdin", "an ordinary file, which each run can read anew");
}

static bool take_option(void *context, int option)
{
    struct verify_job *job = context;
    struct verify_request *request = &job->request;
    if (!has_value(option))
        return false;
    switch (option) {
    case BUILD:
        request->build_command = optarg;
        return true;
    case RUN:
        array_push(&request->run_commands, optarg);
        return true;
    case ROOT:
        request->root = optarg;
        return true;
    case STDIN:
        return take_input(job);
    case OUTPUT:
        array_push(&request->output_paths, optarg);
        return true;
    case IGNORE:
        return take_pattern(&request->rules);
    case CHECK:
        request->check_command = optarg;
        return true;
    case TOLERANCE:
        return take_tolerance(&request->rules);
    case RUNS:
        return take_run_count(request);
    case TIMEOUT:
        return take_timeout(request);
    case KEEP:
        request->keeps_scratch = true;
        return true;
    case DIFF:
        request->diff_path = optarg;
        return true;
    case UNEDITED:
        request->unedited = &job->fixes;
        return true;
    default:
        return planning_take_option(&job->planning, option);
    }
}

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
    int status = options_read(&(struct command_syntax){help, options, take_option}, job, count, arguments);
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

int command_verify(int count, char **arguments)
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
