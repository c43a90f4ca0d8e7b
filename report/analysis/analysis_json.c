#include "analyzer/findings/explanation.h"
#include "analyzer/model/places.h"
#include "analyzer/questions/overview.h"
#include "report/analysis/analysis_report.h"
#include "report/analysis/job_report.h"
#include "report/analysis/loop_report.h"
#include "report/common/code_change.h"
#include "report/common/not_judged.h"
#include "report/common/ranges.h"
#include "report/common/run_offer.h"

static json_t *json_python(struct analysis *analysis, uint32_t stack)
{
    const struct recording *recording = analysis->recording;
    const struct framework *framework = stack_framework(recording, stack);
    const struct frame *frame = stack_package_frame(recording, stack);
    return json_pack("{ss? so so}", "framework", framework ? framework->name : NULL, "package",
                     json_text(frame ? frame_package(&analysis->arena, recording, frame) : NULL),
                     "package_site", json_frame(recording, frame));
}

static json_t *json_path(struct analysis *analysis, const struct call_path *path)
{
    const struct recording *recording = analysis->recording;
    json_t *stack = json_array();
    for (size_t depth = stack_first_shown(recording, path->stack);
         depth < stack_depth(recording, path->stack); depth++)
        json_array_append_new(stack, json_frame(recording, stack_frame_at(recording, path->stack, depth)));
    json_int_t total_ns = 0;
    json_int_t blocked_ns = 0;
    for (size_t i = 0; i < path->count; i++) {
        total_ns += (json_int_t)analysis_event(analysis, path->events[i])->duration_ns;
        blocked_ns += analysis_timing(analysis, path->events[i]).blocked_ns;
    }
    json_t *object =
        json_pack("{so so sI sI sI so so}", "api", json_text(recording->names.items[path->name]),
                  "library_call", json_text(stack_library_call(&analysis->arena, recording, path->stack)),
                  "calls", (json_int_t)path->count, "time_ns", total_ns, "blocked_ns", blocked_ns, "site",
                  json_site(analysis->recording, path->events[0]), "stack", stack);
    json_object_update_new(object, json_python(analysis, path->stack));
    return object;
}

static json_t *json_finding(struct analysis *analysis, const struct finding *finding)
{
    json_t *related = json_array();
    if (finding->related.role)
        json_array_append_new(related, json_pack("{ss so}", "role", finding->related.role, "site",
                                                 json_site(analysis->recording, finding->related.event)));
    json_t *object = json_object();
    json_object_set_new(object, "id", json_string(finding->id));
    json_object_set_new(object, "kind", json_string(finding->detector->kind));
    json_object_set_new(object, "title", json_string(finding->detector->title));
    json_object_set_new(object, "group", json_integer((json_int_t)finding->group));
    json_object_set_new(object, "saving_ns", json_integer(finding->saving_ns));
    json_object_set_new(object, "most_saving_ns", json_integer(finding->most_saving_ns));
    json_object_set_new(object, "saving_range_ns",
                        json_range(range_of_findings(analysis, finding, 1, finding->saving_ns)));
    json_object_set_new(object, "saving_is_rough", json_boolean(finding->is_rough));
    json_object_set_new(object, "affected_calls", json_integer((json_int_t)finding->affected_calls));
    json_object_set_new(object, "unknown_calls", json_integer((json_int_t)finding->unknown_calls));
    json_object_set_new(object, "evidence", json_text(finding->evidence));
    json_object_set_new(object, "advice", json_text(finding->advice));
    json_object_set_new(object, "code_change", json_code_change(finding->framework_row));
    json_object_set_new(object, "related", related);
    json_object_set_new(object, "spread", json_spread(analysis, finding->path));
    json_object_set_new(object, "loop", json_loop(analysis, finding));
    json_object_update_new(object, json_path(analysis, finding->path));
    return object;
}

static json_t *json_group(const struct analysis *analysis, const struct finding_group *group)
{
    json_t *ids = json_array();
    for (size_t i = 0; i < group->count; i++)
        json_array_append_new(ids, json_string(analysis->findings.items[group->first + i].id));
    struct saving_range range =
        range_of_findings(analysis, &analysis->findings.items[group->first], group->count, group->saving_ns);
    return json_pack("{sI sI so so}", "saving_ns", (json_int_t)group->saving_ns, "most_saving_ns",
                     (json_int_t)group->most_saving_ns, "saving_range_ns", json_range(range), "findings",
                     ids);
}

static json_t *json_verdicts(struct analysis *analysis, const struct call_path *path)
{
    struct path_verdicts verdicts = count_verdicts(analysis, path);
    json_t *list = json_array();
    for (int reason = 0; reason < REASON_COUNT; reason++) {
        const struct tally *tally = &verdicts.by_reason[reason];
        if (tally->count == 0)
            continue;
        json_array_append_new(
            list, json_pack("{ss ss sI so so}", "verdict", verdict_state_name(reason_state(reason)), "reason",
                            reason_name(reason), "calls", (json_int_t)tally->count, "explanation",
                            json_text(explain_verdict(analysis, tally->example)), "witness",
                            json_site(analysis->recording, verdict_witness(analysis, tally->example))));
    }
    json_t *object = json_pack("{so}", "verdicts", list);
    json_object_update_new(object, json_path(analysis, path));
    return object;
}

static json_t *json_run(const struct analysis *analysis)
{
    const struct recording *recording = analysis->recording;
    json_t *devices = json_array();
    array_each (device, &recording->devices)
        json_array_append_new(devices, json_text(device->name));
    return json_pack("{so so sI sI}", "command", json_text(recording->runs.items[0].command), "devices",
                     devices, "time_ns", (json_int_t)analysis->run_ns, "start_up_ns",
                     (json_int_t)analysis->timing.start_up_ns);
}

static json_t *json_overview(struct overview overview)
{
    json_t *limits = json_array();
    json_t *hints = json_array();
    for (const struct limit_share *share = overview.shares; share < overview.shares + LIMIT_COUNT; share++)
        json_array_append_new(limits, json_pack("{ss sI}", "kind", run_limit_name(share->limit), "time_ns",
                                                (json_int_t)share->time_ns));
    for (const struct hint *hint = overview.hints; hint < overview.hints + overview.hint_count; hint++)
        json_array_append_new(hints, json_pack("{ss so so sI}", "command", hint->command, "argument",
                                               json_text(hint->argument), "text", json_text(hint->text),
                                               "time_ns", (json_int_t)hint->time_ns));
    return json_pack("{so so}", "limits", limits, "hints", hints);
}

static json_t *json_selection(const struct left_out *left_out, const struct gate *gate)
{
    json_t *verdict = gate ? json_pack("{sb sb so}", "passed", gate_passed(gate), "undecided", gate->is_blind,
                                       "reasons", json_texts(&gate->reasons))
                           : json_null();
    return json_pack("{s{sI sI sI sI} so}", "left_out", "filtered", (json_int_t)left_out->filtered,
                     "in_baseline", (json_int_t)left_out->in_baseline, "intended",
                     (json_int_t)left_out->intended, "not_judged", (json_int_t)left_out->accepted_doubts,
                     "gate", verdict);
}

void report_analysis_json(FILE *out, struct analysis *analysis, const struct report_options *options)
{
    json_t *findings = json_array();
    json_t *groups = json_array();
    array_each (finding, &analysis->findings)
        json_array_append_new(findings, json_finding(analysis, finding));
    array_each (group, &analysis->groups)
        json_array_append_new(groups, json_group(analysis, group));
    json_t *report = json_pack("{si so so so so so}", "version", JSON_REPORT_VERSION, "run",
                               json_run(analysis), "warnings", json_warnings(analysis), "not_judged",
                               json_not_judged(analysis), "findings", findings, "groups", groups);
    json_object_set_new(report, "unedited_saving_ns", json_integer(run_offer_of_analysis_ns(analysis)));
    json_object_set_new(report, "job", json_job(analysis, options->overview));
    json_object_update_new(report, json_overview(*options->overview));
    json_object_update_new(report, json_selection(&analysis->left_out, options->gate));
    if (options->lists_all) {
        json_t *operations = json_array();
        array_each (path, &analysis->paths.list) {
            if (path_has_verdicts(analysis, path))
                json_array_append_new(operations, json_verdicts(analysis, path));
        }
        json_object_set_new(report, "operations", operations);
    }
    json_print(out, report);
}
