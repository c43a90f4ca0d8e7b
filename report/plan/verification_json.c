#include "analyzer/model/places.h"
#include "report/common/json_values.h"
#include "report/plan/verification_report.h"
#include "verifier/plans.h"

static json_t *json_edit(const struct analysis *analysis, const struct finding *finding, const char *action)
{
    const struct frame *site = finding ? stack_site(analysis->recording, finding->path->stack) : NULL;
    return json_pack("{ss? ss? so so}", "id", finding ? finding->id : NULL, "kind",
                     finding ? finding->detector->kind : NULL, "site",
                     site ? json_frame(analysis->recording, site) : json_null(), "action", json_text(action));
}

static json_t *json_passed(const struct plan *plan)
{
    json_t *edits = json_array();
    for (size_t i = 0; plan && i < plan->analysis->findings.count; i++) {
        if (plan_has_edit_for(plan, i))
            json_array_append_new(
                edits, json_edit(plan->analysis, &plan->analysis->findings.items[i], plan->fixes[i].action));
    }
    return edits;
}

static json_t *json_rejected(const struct outcome *outcome, const struct analysis *analysis)
{
    json_t *edits = json_array();
    array_each (rejection, &outcome->rejections) {
        json_t *edit = json_edit(analysis, rejection->finding, rejection->action);
        json_object_set_new(edit, "reason", json_text(rejection->reason));
        json_array_append_new(edits, edit);
    }
    return edits;
}

static json_t *json_diff(FILE *notes, struct outcome *outcome)
{
    char *diff = NULL;
    size_t length = 0;
    FILE *stream = open_memstream(&diff, &length);
    if (stream) {
        report_verified_diff(stream, notes, outcome);
        fclose(stream);
    }
    json_t *value = json_text(diff);
    free(diff);
    return value;
}

static json_t *json_measurement(const struct measurement *measured)
{
    return json_pack("{si sI sI sI sI}", "pairs", (int)measured->pair_count, "original_ns",
                     (json_int_t)measured->original_ns, "saving_ns", (json_int_t)measured->saving_ns,
                     "least_saving_ns", (json_int_t)measured->least_saving_ns, "most_saving_ns",
                     (json_int_t)measured->most_saving_ns);
}

static const char *verdict_of(const struct outcome *outcome)
{
    if (outcome->rejections.count > 0)
        return outcome->has_passed ? "partly_passed" : "failed";
    return outcome->has_passed ? "passed" : "no_edits";
}

void report_verification_json(FILE *out, FILE *notes, struct outcome *outcome,
                              const struct analysis *analysis)
{
    const struct trial *trial = &outcome->trial;
    const struct plan *plan = outcome->plan;
    const int64_t *predicted_ns = outcome_predicted_saving_ns(outcome);
    json_t *report = json_object();
    json_object_set_new(report, "version", json_integer(JSON_REPORT_VERSION));
    json_object_set_new(report, "verdict", json_string(verdict_of(outcome)));
    json_object_set_new(report, "diff", json_diff(notes, outcome));
    json_object_set_new(report, "passed", json_passed(plan));
    json_object_set_new(report, "rejected", json_rejected(outcome, analysis));
    json_object_set_new(report, "notes", json_texts(&outcome->caveats));
    json_object_set_new(report, "inputs", json_integer((json_int_t)outcome->input_count));
    json_object_set_new(report, "plain_runs", json_integer((json_int_t)trial->plain_run_count));
    json_object_set_new(report, "delayed_runs", json_integer((json_int_t)trial->delayed_run_count));
    json_object_set_new(report, "delays", json_integer((json_int_t)trial->delay_count));
    json_object_set_new(report, "predicted_saving_ns",
                        predicted_ns ? json_integer(*predicted_ns) : json_null());
    json_object_set_new(report, "measured",
                        outcome->has_passed ? json_measurement(&trial->measurement) : json_null());
    json_print(out, report);
}
