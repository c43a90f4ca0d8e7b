#include "cli/common/cli.h"
#include "cli/common/reading.h"
#include "report/ci/difference_report.h"
#include "support/text.h"

static const char help[] = "Usage: cuadvise diff [OPTION...] BEFORE AFTER\n\n"
                           "Compares two recordings: which findings were fixed, which are new, and how the "
                           "times changed. Each of the\n"
                           "two may be a pattern in quotes, for the recordings of several ranks.\n\n"
                           "      --format FORMAT   text (the default) or json\n\n"
                           "Examples:\n"
                           "  cuadvise diff before.db after.db\n"
                           "  cuadvise diff --format json 'old/rank*.db' 'new/rank*.db'\n";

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

int command_diff(int count, char **arguments)
{
    struct reading before = {.names_recording_in_warnings = true};
    struct reading after = {.names_recording_in_warnings = true};
    int status = reading_read_options(&before, help, count, arguments);
    if (status != GO_ON)
        return status;
    if (count - optind != 2 || before.pattern_count > 0) {
        complain("name two recordings, as in `cuadvise diff before.db after.db`");
        return EXIT_BAD_INPUT;
    }
    before.shows_not_judged = !before.wants_json;
    after.shows_not_judged = !before.wants_json;
    if (!reading_add_input(&before, arguments[optind]) || !reading_open(&before))
        return EXIT_BAD_INPUT;
    bool has_both = reading_add_input(&after, arguments[optind + 1]) && reading_open(&after);
    if (has_both) {
        compare(&before, &after);
        reading_close(&after);
    }
    reading_close(&before);
    return has_both ? EXIT_DONE : EXIT_BAD_INPUT;
}
