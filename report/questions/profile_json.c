#include "report/common/json_values.h"
#include "report/questions/profile_report.h"

static json_t *json_line(const struct recording *recording, const struct frame *site)
{
    return site ? json_frame(recording, site) : json_null();
}

static json_t *json_calls(const struct recording *recording, const call_totals *totals)
{
    json_t *list = json_array();
    array_each (total, totals)
        json_array_append_new(
            list, json_pack("{so so sI sI sI}", "name", json_text(total->name), "site",
                            json_line(recording, total->site), "calls", (json_int_t)total->calls, "total_ns",
                            (json_int_t)total->total_ns, "waiting_ns", (json_int_t)total->waiting_ns));
    return list;
}

static json_t *json_threads(const struct profile *profile)
{
    const struct recording *recording = profile->recording;
    json_t *list = json_array();
    for (size_t i = 0; i < recording->threads.count; i++) {
        const struct thread *thread = &recording->threads.items[i];
        if (profile->of_thread[i].count > 0)
            json_array_append_new(list, json_pack("{sI sI so}", "pid",
                                                  (json_int_t)recording->processes.items[thread->process].pid,
                                                  "tid", (json_int_t)thread->tid, "functions",
                                                  json_calls(recording, &profile->of_thread[i])));
    }
    return list;
}

static json_t *json_works(const struct profile *profile, bool are_kernels)
{
    json_t *list = json_array();
    array_each (total, &profile->works) {
        if (total->is_kernel != are_kernels)
            continue;
        json_t *row = json_pack("{so so sI sI}", "name", json_text(total->name), "site",
                                json_line(profile->recording, total->site), "count", (json_int_t)total->count,
                                "total_ns", (json_int_t)total->total_ns);
        json_object_set_new(row, "estimated_count", json_integer((json_int_t)total->estimated_count));
        if (!are_kernels)
            json_object_set_new(row, "bytes", json_integer((json_int_t)total->bytes));
        json_array_append_new(list, row);
    }
    return list;
}

void report_profile_json(FILE *out, const struct profile *profile)
{
    json_print(out,
               json_pack("{si so so so so}", "version", JSON_REPORT_VERSION, "functions",
                         json_calls(profile->recording, &profile->overall), "threads", json_threads(profile),
                         "kernels", json_works(profile, true), "copies", json_works(profile, false)));
}
