#include "analyzer/model/places.h"
#include "report/common/code_change.h"
#include "report/common/not_judged.h"
#include "report/common/run_offer.h"
#include "report/plan/plan_range.h"
#include "report/plan/plan_report.h"

static json_t *json_fix(const struct plan *plan, const struct finding *finding, const struct fix *fix)
{
    const struct recording *recording = plan->analysis->recording;
    const char *tier = fix->state == FIX_SAFE ? "safe" : "likely";
    json_t *object = json_object();
    json_object_set_new(object, "id", json_string(finding->id));
    json_object_set_new(object, "kind", json_string(finding->detector->kind));
    json_object_set_new(object, "site", json_frame(recording, stack_site(recording, finding->path->stack)));
    json_object_set_new(object, "tier", json_text(fix->state == FIX_ADVICE ? NULL : tier));
    json_object_set_new(object, "in_patch", json_boolean(fix->state >= FIX_LIKELY));
    json_object_set_new(object, "action", json_text(fix->action ? fix->action : finding->advice));
    json_object_set_new(object, "code_change", json_code_change(finding->framework_row));
    json_object_set_new(object, "reason", json_text(fix->reason));
    json_object_set_new(object, "assumption", json_text(fix->assumption));
    json_object_set_new(object, "saving_ns", json_integer(fix->saving_ns));
    return object;
}

void report_plan_json(FILE *out, struct plan *plan)
{
    const struct analysis *analysis = plan->analysis;
    json_t *fixes = json_array();
    for (size_t i = 0; i < analysis->findings.count; i++) {
        if (plan->fixes[i].state != FIX_NOT_WANTED)
            json_array_append_new(fixes, json_fix(plan, &analysis->findings.items[i], &plan->fixes[i]));
    }
    json_print(out, json_pack("{si sI so sI sI so so}", "version", JSON_REPORT_VERSION, "saving_ns",
                              (json_int_t)plan->saving_ns, "saving_range_ns", json_range(plan_range(plan)),
                              "held_back_saving_ns", (json_int_t)plan->held_back_saving_ns,
                              "unedited_saving_ns", (json_int_t)run_offer_of_plan_ns(plan), "fixes", fixes,
                              "not_judged", json_not_judged(analysis)));
}
