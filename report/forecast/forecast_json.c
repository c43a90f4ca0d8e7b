#include "analyzer/model/places.h"
#include "report/common/not_judged.h"
#include "report/common/ranges.h"
#include "report/forecast/forecast_report.h"

static json_t *json_item(const struct forecast_item *item)
{
    return json_pack("{so so sI sI sI sb}", "id", json_text(item->finding ? item->finding->id : NULL),
                     "what_if", json_text(item->what_if.text), "calls", (json_int_t)item->calls,
                     "saving_alone_ns", (json_int_t)item->alone_ns, "saving_added_ns",
                     (json_int_t)item->added_ns, "saving_is_rough", item->is_rough);
}

static json_t *json_part(const struct analysis *analysis, const struct critical_part *part)
{
    const struct recording *recording = analysis->recording;
    const struct event *event = analysis_event(analysis, part->event);
    const char *kernel = NULL;
    if (event->operation == OP_LAUNCH && event->work_count > 0)
        kernel = recording->names.items[recording->works.items[event->first_work].name];
    return json_pack("{ss so so so sI sI}", "activity", activity_name(part->activity), "api",
                     json_text(event->name != 0 ? recording->names.items[event->name] : NULL), "kernel",
                     json_text(kernel), "site", json_frame(recording, stack_site(recording, event->stack)),
                     "calls", (json_int_t)part->count, "time_ns", (json_int_t)part->time_ns);
}

void report_forecast_json(FILE *out, struct analysis *analysis, const struct forecast *forecast)
{
    json_t *items = json_array();
    json_t *path = json_array();
    array_each (item, &forecast->items)
        json_array_append_new(items, json_item(item));
    array_each (part, &forecast->path)
        json_array_append_new(path, json_part(analysis, part));
    json_print(out, json_pack("{si sI sI sI sI sI so so so so so}", "version", JSON_REPORT_VERSION,
                              "start_up_ns", (json_int_t)analysis->timing.start_up_ns, "recorded_ns",
                              (json_int_t)forecast->recorded_ns, "time_ns", (json_int_t)analysis->run_ns,
                              "without_waste_ns", (json_int_t)forecast->without_waste_ns, "saving_ns",
                              (json_int_t)forecast->saving_ns, "saving_range_ns", json_range(forecast->range),
                              "warnings", json_warnings(analysis), "not_judged", json_not_judged(analysis),
                              "changes", items, "critical_path", path));
}
