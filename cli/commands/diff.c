#include "cli/common/cli.h"
#include "cli/common/reading.h"
#include "report/ci/difference_report.h"
#include "support/text.h"

struct diff_job {
    struct reading before;
    struct reading after;
};

static const struct option_row options[] = {
    FORMAT_OPTION(diff_job, before),
    {0},
};

static const char *first_device(const struct recording *recording)
{
    return recording->devices.count > 0 ? recording->devices.items[0].name : "";
}

static void compare(struct reading *before, struct reading *after)
{
    struct run_difference difference;
    if (!same_string(first_device(&before->recording), first_device(&after->recording)))
        complain("warning: the recordings were made on different GPUs, %s and %s",
                 first_device(&before->recording), first_device(&after->recording));
    const char *commands[] = {before->recording.runs.items[0].command,
                              after->recording.runs.items[0].command};
    if (!same_string(commands[0], commands[1]))
        complain(
            "warning: the commands differ, `%s` and `%s`, so a finding may be gone only because its code "
            "did not run",
            commands[0], commands[1]);
    run_difference_find(&difference, &before->analysis, &after->analysis);
    if (before->wants_json)
        report_difference_json(stdout, &difference);
    else
        report_difference_text(stdout, &difference);
    run_difference_free(&difference);
}

static int run(int count, char **arguments)
{
    struct diff_job job = {.before.names_recording_in_warnings = true,
                           .after.names_recording_in_warnings = true};
    int status = command_line_read(&diff_command, &job, count, arguments);
    if (status != GO_ON)
        return status;
    if (count - optind != 2) {
        complain("name two recordings, as in `cuadvise diff before.db after.db`");
        return EXIT_BAD_INPUT;
    }
    job.before.shows_not_judged = !job.before.wants_json;
    job.after.shows_not_judged = !job.before.wants_json;
    if (!reading_add_input(&job.before, arguments[optind]) || !reading_open(&job.before))
        return EXIT_BAD_INPUT;
    bool has_both = reading_add_input(&job.after, arguments[optind + 1]) && reading_open(&job.after);
    if (has_both) {
        compare(&job.before, &job.after);
        reading_close(&job.after);
    }
    reading_close(&job.before);
    return has_both ? EXIT_DONE : EXIT_BAD_INPUT;
}

const struct command diff_command = {
    .name = "diff",
    .summary = "compare two recordings: what was fixed, what is new, and the times",
    .usages = STRINGS("[OPTION...] BEFORE AFTER"),
    .description =
        "Compares two recordings: which findings were fixed, which are new, and how the times changed. Each "
        "of the two may be a pattern in quotes, for the recordings of several ranks.",
    .options = options,
    .operands = VALUE_FILE,
    .examples = STRINGS("cuadvise diff before.db after.db",
                        "cuadvise diff --format json 'old/rank*.db' 'new/rank*.db'"),
    .run = run,
};
