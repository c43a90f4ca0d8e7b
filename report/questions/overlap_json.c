#include "report/common/json_values.h"
#include "report/questions/question_reports.h"

static json_t *json_cause(const struct recording *recording, const struct missed_overlap *cause)
{
    return json_pack("{ss sI so ss ss}", "kind", obstacle_name(cause->kind), "time_ns",
                     (json_int_t)cause->time_ns, "site", json_site(recording, cause->event), "cause",
                     obstacle_cause(cause->kind), "advice", obstacle_advice(cause->kind));
}

static json_t *json_rows(struct analysis *analysis, const struct narrow_rows *rows)
{
    return json_pack("{so sI sI sI sI sI ss}", "site", json_site(analysis->recording, rows->event), "copies",
                     (json_int_t)rows->copies, "row_bytes", (json_int_t)rows->row_bytes, "bytes",
                     (json_int_t)rows->bytes, "time_ns", (json_int_t)rows->recorded_ns, "contiguous_ns",
                     (json_int_t)rows->contiguous_ns, "advice", narrow_rows_advice(analysis, rows));
}

void report_overlap_json(FILE *out, struct analysis *analysis, const struct overlap *overlap)
{
    json_t *causes = json_array();
    json_t *narrow_rows = json_array();
    array_each (cause, &overlap->causes)
        json_array_append_new(causes, json_cause(analysis->recording, cause));
    array_each (rows, &overlap->narrow_rows)
        json_array_append_new(narrow_rows, json_rows(analysis, rows));
    json_print(out, json_pack("{si sI sI sI sI so so}", "version", JSON_REPORT_VERSION, "copies_ns",
                              (json_int_t)overlap->copies_ns, "kernels_ns", (json_int_t)overlap->kernels_ns,
                              "together_ns", (json_int_t)overlap->together_ns, "missed_ns",
                              (json_int_t)overlap->missed_ns, "causes", causes, "narrow_rows", narrow_rows));
}
