#include "cli/common/cli.h"
#include "cli/common/reading.h"
#include "report/forecast/forecast_report.h"

struct replay_job {
    struct reading reading;
    struct arena arena;
    struct forecast forecast;
};

static bool take_what_if(void *context, const struct given_option *given)
{
    struct replay_job *job = context;
    struct forecast_item item = {0};
    struct error error;
    if (!what_if_parse(&item.what_if, &job->arena, given->value, &error)) {
        complain("%s", error.message);
        return false;
    }
    array_push(&job->forecast.items, item);
    return true;
}

static const struct value_form changes[] = {
    {"kernel:NAME=SPEED", "kernels with this name or pattern are SPEED times as fast"},
    {"link=SPEED", "the link to the host has SPEED times the bandwidth"},
    {"pinned[:FILE:LINE]", "the host buffers of all copies, or of those at a line, are pinned"},
    {"free-launches", "a launch takes the host no time"},
    {0},
};

static const struct option_row options[] = {
    INPUT_OPTION(replay_job, reading),
    FORMAT_OPTION(replay_job, reading),
    {"what-if", "CHANGE", VALUE_OTHER, "also make this change", TAKEN_BY_JOB(take_what_if),
     .details = "may be repeated:", .forms = changes},
    {0},
};

static bool add_finding(struct replay_job *job, const char *id)
{
    const struct finding *finding = reading_find(&job->reading, id);
    array_each (item, &job->forecast.items) {
        if (finding && item->finding == finding)
            return true;
    }
    if (finding)
        array_push(&job->forecast.items, (struct forecast_item){.finding = finding});
    return finding != NULL;
}

// A name that matches nothing is more likely mistyped than of no consequence.
static bool all_subjects_exist(const struct forecast *forecast)
{
    array_each (item, &forecast->items) {
        if (!item->what_if.subject || item->calls > 0)
            continue;
        complain("%s '%s': `cuadvise replay` shows the kernels and the lines that take the time",
                 item->what_if.kind == WHAT_IF_KERNEL ? "no kernel that ran is named"
                                                      : "no pageable copy was made at",
                 item->what_if.subject);
        return false;
    }
    return true;
}

static int predict(struct replay_job *job, int id_count, char **ids)
{
    struct analysis *analysis = &job->reading.analysis;
    for (int i = 0; i < id_count; i++) {
        if (!add_finding(job, ids[i]))
            return EXIT_BAD_INPUT;
    }
    forecast_make(&job->forecast, analysis);
    if (!all_subjects_exist(&job->forecast))
        return EXIT_BAD_INPUT;
    if (job->reading.wants_json)
        report_forecast_json(stdout, analysis, &job->forecast);
    else
        report_forecast_text(stdout, analysis, &job->forecast);
    return EXIT_DONE;
}

static int run(int count, char **arguments)
{
    struct replay_job job = {0};
    int status = command_line_read(&replay_command, &job, count, arguments);
    if (status == GO_ON && !reading_open(&job.reading))
        status = EXIT_BAD_INPUT;
    if (status == GO_ON) {
        status = predict(&job, count - optind, arguments + optind);
        reading_close(&job.reading);
    }
    forecast_free(&job.forecast);
    arena_free(&job.arena);
    return status;
}

const struct command replay_command = {
    .name = "replay",
    .summary = "predict the time with some fixes or other changes, and show the critical path",
    .usages = STRINGS("[OPTION...] [ID...]"),
    .description = "Predicts the run's time with these findings fixed, and shows its critical path.",
    .options = options,
    .examples =
        STRINGS("cuadvise replay", "cuadvise replay cdfb3e --what-if kernel:diffuse=2 --what-if pinned"),
    .run = run,
};
