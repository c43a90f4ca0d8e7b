#include "exercise.h"

#include <jansson.h>

#include "analyzer/findings/analyze.h"
#include "fuzzing.h"
#include "report/analysis/analysis_report.h"
#include "report/forecast/forecast_report.h"
#include "report/questions/profile_report.h"
#include "report/questions/question_reports.h"

static void print_profile(FILE *out, const struct analysis *analysis)
{
    struct profile profile;
    profile_make(&profile, analysis, &(struct profile_options){.by_line = true});
    report_profile_text(out, &profile);
    report_profile_json(out, &profile);
    report_profile_csv(out, &profile);
    profile_free(&profile);
}

static void print_forecast(FILE *out, struct analysis *analysis)
{
    static const char *const what_ifs[] = {"pinned", "link=2", "kernel:*=2"};
    struct forecast forecast = {0};
    struct error error;
    for (size_t i = 0; i < COUNT_OF(what_ifs); i++) {
        struct forecast_item item = {0};
        bool is_parsed = what_if_parse(&item.what_if, &analysis->arena, what_ifs[i], &error);
        fuzz_require(is_parsed, "%s", error.message);
        array_push(&forecast.items, item);
    }
    forecast_make(&forecast, analysis);
    report_forecast_text(out, analysis, &forecast);
    report_forecast_json(out, analysis, &forecast);
    forecast_free(&forecast);
}

static void print_answers(FILE *out, struct analysis *analysis)
{
    struct first_call first_call;
    if (first_call_find(&first_call, analysis, "*")) {
        report_first_call_text(out, analysis, &first_call);
        report_first_call_json(out, analysis, &first_call);
    }
    first_call_free(&first_call);

    struct overlap overlap;
    overlap_find(&overlap, analysis);
    report_overlap_text(out, analysis, &overlap);
    report_overlap_json(out, analysis, &overlap);
    overlap_free(&overlap);

    struct concurrency concurrency;
    concurrency_find(&concurrency, analysis);
    report_occupancy_text(out, analysis, &concurrency);
    report_occupancy_json(out, analysis, &concurrency);
    concurrency_free(&concurrency);
}

static void require_valid_json(struct analysis *analysis, const struct report_options *options)
{
    char *text = NULL;
    size_t bytes = 0;
    FILE *out = open_memstream(&text, &bytes);
    report_analysis_json(out, analysis, options);
    fclose(out);
    json_t *report = json_loadb(text, bytes, 0, NULL);
    fuzz_require(json_array_size(json_object_get(report, "findings")) == analysis->findings.count &&
                     json_object_get(report, "limits"),
                 "the JSON report is not whole:\n%s", text);
    json_decref(report);
    free(text);
}

static void require_lines_to_be_found(const struct recording *recording)
{
    array_each (run, &recording->line_runs)
        fuzz_require(recording_has_code(recording, run->file, run->last_line, run->last_line),
                     "line %u of file %u is in a run, and is not found", run->last_line, run->file);
}

void exercise_recording(const struct recording *recording)
{
    FILE *out = fopen("/dev/null", "w");
    struct analysis analysis;
    require_lines_to_be_found(recording);
    analysis_run(&analysis, recording);
    fuzz_require(analysis.verdicts.waits[0].state == VERDICT_NONE &&
                     analysis.verdicts.copies[0].state == VERDICT_NONE,
                 "the blank verdict was written to");
    const struct overview overview = overview_make(&analysis);
    const struct report_options options = {.lists_all = true, .overview = &overview, .recording_option = ""};
    report_analysis_text(out, &analysis, &options);
    require_valid_json(&analysis, &options);
    print_profile(out, &analysis);
    print_forecast(out, &analysis);
    print_answers(out, &analysis);
    analysis_free(&analysis);
    fclose(out);
}
