#include "cli/common/cli.h"
#include "cli/common/planning.h"
#include "cli/suggest/applying.h"
#include "report/common/terminal.h"
#include "report/plan/plan_report.h"

struct suggest_job {
    struct planning planning;
    bool wants_patch;
    bool wants_apply;
};

static const struct option_row options[] = {
    INPUT_OPTION(suggest_job, planning.reading),
    FORMAT_OPTION(suggest_job, planning.reading),
    COMPILE_COMMANDS_OPTION(suggest_job, planning),
    LIKELY_OPTION(suggest_job, planning),
    {"patch", .help = "print the edits as a unified diff", STORED_IN(suggest_job, wants_patch)},
    {"apply", .help = "make the edits, in all files or in none", STORED_IN(suggest_job, wants_apply)},
    {0},
};

static int read_options(struct suggest_job *job, int count, char **arguments)
{
    count = planning_take_compiler_flags(&job->planning, count, arguments);
    int status = command_line_read(&suggest_command, job, count, arguments);
    if (status != GO_ON)
        return status;
    planning_take_ids(&job->planning, count, arguments);
    job->planning.reading.shows_not_judged = !job->planning.reading.wants_json;
    if (!job->wants_patch || !job->planning.reading.wants_json)
        return GO_ON;
    complain("--patch prints a diff, not JSON: give only one of --patch and --format json");
    return EXIT_BAD_INPUT;
}

static void report(struct suggest_job *job, struct plan *plan)
{
    struct reading *reading = &job->planning.reading;
    if (job->wants_apply)
        report_plan_applied(stderr, plan);
    if (job->wants_patch)
        report_plan_patch(stdout, stderr, plan);
    else if (job->wants_apply)
        report_plan_left_out(stderr, plan);
    else if (!reading->wants_json)
        report_plan_text(stdout, plan, reading_options(reading));
    if (reading->wants_json)
        report_plan_json(stdout, plan);
}

static int suggest(struct suggest_job *job)
{
    struct plan plan;
    struct error error;
    plan_make(&plan, &job->planning.reading.analysis, &job->planning.request);
    bool is_refused = job->wants_apply && !apply_plan(&plan, &error);
    if (is_refused)
        complain("the edits were not applied: %s", error.message);
    else
        report(job, &plan);
    plan_free(&plan);
    return is_refused ? EXIT_BAD_INPUT : EXIT_DONE;
}

static int run(int count, char **arguments)
{
    struct suggest_job job = {0};
    int status = read_options(&job, count, arguments);
    if (status == GO_ON)
        status = planning_open(&job.planning) ? suggest(&job) : EXIT_BAD_INPUT;
    planning_free(&job.planning);
    return status;
}

const struct command suggest_command = {
    .name = "suggest",
    .summary = "describe each fix, or print the fixes as a diff",
    .usages = STRINGS("[OPTION...] [ID...] [-- COMPILER_FLAG...]"),
    .description = "Describes the fix for each finding, or for those with these IDs.",
    .options = options,
    .notes = "Without a compile_commands.json, give the -I and -D flags that the build needs after `--`.",
    .examples = STRINGS("cuadvise suggest", "cuadvise suggest --patch > fix.diff && patch -p1 < fix.diff",
                        "cuadvise suggest --apply -p build",
                        "cuadvise suggest --patch --likely 3f9a1c -- -DDOUBLE -I../include"),
    .run = run,
};
