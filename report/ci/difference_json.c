#include "analyzer/questions/overview.h"
#include "report/ci/difference_report.h"
#include "report/common/not_judged.h"

static json_t *json_side(const struct analysis *analysis)
{
    return json_pack("{so sI sI so so}", "command", json_text(analysis->recording->runs.items[0].command),
                     "time_ns", (json_int_t)analysis->run_ns, "start_up_ns",
                     (json_int_t)analysis->timing.start_up_ns, "warnings", json_warnings(analysis),
                     "not_judged", json_not_judged(analysis));
}

static json_t *json_finding(const struct analysis *analysis, const struct finding *finding)
{
    if (!finding)
        return json_null();
    return json_pack("{ss sI so}", "id", finding->id, "saving_ns", (json_int_t)finding->saving_ns, "site",
                     json_site(analysis->recording, finding->path->events[0]));
}

static json_t *json_findings(const struct run_difference *difference)
{
    json_t *list = json_array();
    array_each (pair, &difference->findings) {
        const struct detector *detector = (pair->after ? pair->after : pair->before)->detector;
        json_array_append_new(list, json_pack("{ss ss so so}", "state", fate_name(pair->fate), "kind",
                                              detector->kind, "before",
                                              json_finding(difference->before, pair->before), "after",
                                              json_finding(difference->after, pair->after)));
    }
    return list;
}

static json_t *json_limits(const time_pairs *limits)
{
    json_t *list = json_array();
    for (int limit = 0; limit < LIMIT_COUNT; limit++)
        json_array_append_new(list, json_pack("{ss sI sI}", "kind", run_limit_name(limit), "before_ns",
                                              (json_int_t)limits->items[limit].before_ns, "after_ns",
                                              (json_int_t)limits->items[limit].after_ns));
    return list;
}

static json_t *json_times(const time_pairs *pairs)
{
    json_t *list = json_array();
    array_each (pair, pairs)
        json_array_append_new(list,
                              json_pack("{so sI sI sI sI}", "name", json_text(pair->name), "before_ns",
                                        (json_int_t)pair->before_ns, "after_ns", (json_int_t)pair->after_ns,
                                        "count_before", (json_int_t)pair->count_before, "count_after",
                                        (json_int_t)pair->count_after));
    return list;
}

void report_difference_json(FILE *out, const struct run_difference *difference)
{
    json_print(out,
               json_pack("{si so so so so so so}", "version", JSON_REPORT_VERSION, "before",
                         json_side(difference->before), "after", json_side(difference->after), "findings",
                         json_findings(difference), "limits", json_limits(&difference->limits), "calls",
                         json_times(&difference->calls), "gpu_work", json_times(&difference->works)));
}
