#include "report/html/html_loop.h"

#include "analyzer/model/calls.h"
#include "analyzer/timeline/iteration_picture.h"

// The name of a colour in style.css.
static const char *colour_of(const struct event *event, bool is_on_gpu)
{
    if (event->operation == OP_LAUNCH)
        return is_on_gpu ? "kernel" : "launch";
    if (event->operation == OP_COPY || event->operation == OP_MEMSET)
        return "copy";
    return event_is_explicit_wait(event) ? "wait" : "other";
}

static json_t *json_slices(const struct analysis *analysis, const iteration_slices *slices, bool is_on_gpu)
{
    const struct recording *recording = analysis->recording;
    json_t *list = json_array();
    array_each (slice, slices) {
        const struct event *event = analysis_event(analysis, slice->event);
        bool is_kernel = is_on_gpu && event->operation == OP_LAUNCH;
        uint32_t name = is_kernel ? recording->works.items[event->first_work].name : event->name;
        json_array_append_new(
            list, json_pack("{so ss sI sI}", "name", json_text(recording->names.items[name]), "colour",
                            colour_of(event, is_on_gpu), "startNs", (json_int_t)slice->start_ns, "durationNs",
                            (json_int_t)slice->duration_ns));
    }
    return list;
}

static json_t *json_picture(const struct analysis *analysis, const struct loop_plan *plan,
                            const change_list *changes)
{
    struct iteration_picture picture = iteration_picture_make(analysis, plan, changes);
    json_t *object =
        json_pack("{so so sI}", "calls", json_slices(analysis, &picture.calls, false), "work",
                  json_slices(analysis, &picture.work, true), "lengthNs", (json_int_t)picture.length_ns);
    iteration_picture_free(&picture);
    return object;
}

json_t *html_loop(struct analysis *analysis, const struct finding *finding)
{
    const struct loop_plan *plan = finding->loop;
    if (!finding_leads_loop(analysis, finding))
        return json_null();
    json_t *steps = json_array();
    for (const struct loop_step *step = plan->steps; step < plan->steps + plan->step_count; step++)
        json_array_append_new(steps,
                              json_pack("{so sI}", "text", json_text(describe_loop_step(analysis, step)),
                                        "savingNs", (json_int_t)step->saving_ns));
    return json_pack("{so so so}", "steps", steps, "before", json_picture(analysis, plan, NULL), "after",
                     json_picture(analysis, plan, &finding->changes));
}
