#include "analyzer/model/places.h"
#include "report/common/json_values.h"
#include "report/questions/question_reports.h"

static json_t *json_parts(size_t calls, int64_t total_ns, const int64_t parts_ns[PART_COUNT])
{
    json_t *object = json_pack("{sI sI}", "calls", (json_int_t)calls, "total_ns", (json_int_t)total_ns);
    for (int part = 0; part < PART_COUNT; part++)
        json_object_set_new(object, time_part_key(part), json_integer(parts_ns[part]));
    return object;
}

static json_t *json_recurrence(const struct recording *recording, const struct recurrence *recurrence)
{
    return json_pack("{ss sI so so so}", "kind", recurrence_kind_name(recurrence->kind), "each_ns",
                     (json_int_t)recurrence->each_ns, "site",
                     json_frame(recording, stack_site(recording, recurrence->stack)), "cause",
                     json_text(recurrence->cause), "advice", json_text(recurrence->advice));
}

void report_first_call_json(FILE *out, struct analysis *analysis, const struct first_call *answer)
{
    static const char *const bases[] = {"range", "stacks", "pattern"};
    json_t *recurring = json_array();
    array_each (recurrence, &answer->recurrences)
        json_array_append_new(recurring, json_recurrence(analysis->recording, recurrence));
    json_print(out,
               json_pack("{si so ss so so sI so}", "version", JSON_REPORT_VERSION, "name",
                         json_text(answer->name), "basis", bases[answer->basis], "first",
                         json_parts(answer->first_count, answer->first_total_ns, answer->first_ns), "later",
                         json_parts(answer->later_count, answer->later_total_ns, answer->later_ns),
                         "one_time_ns", (json_int_t)answer->one_time_ns, "recurring", recurring));
}
