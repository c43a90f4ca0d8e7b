#include "analyzer/timeline/iteration_picture.h"

#include "analyzer/model/calls.h"

static struct replay_window replay_iteration(const struct analysis *analysis, const id_array *events,
                                             const change_list *changes)
{
    struct replay_window window = {.first = events->items[0], .end = *array_last(events) + 1};
    window.steps = allocate(window.end - window.first, sizeof *window.steps);
    change_selection selection = {0};
    change_selection_add(&selection, changes);
    replay_into_window(analysis->recording, &analysis->timing, &selection, &window);
    array_free(&selection);
    return window;
}

static int64_t work_ns_with(const struct analysis *analysis, const change_list *changes, uint32_t event)
{
    struct change combined = {event};
    for (size_t i = 0; changes && analysis_event(analysis, event)->operation == OP_COPY && i < changes->count;
         i++) {
        if (changes->items[i].event == event)
            change_combine(&combined, &changes->items[i]);
    }
    return change_work_ns(analysis->recording, &combined);
}

static void move_back_queued_work(struct iteration_picture *picture, int64_t latest_start_ns)
{
    int64_t lag_ns = picture->work.count > 0 ? picture->work.items[0].start_ns - latest_start_ns : 0;
    array_each (slice, &picture->work) {
        slice->start_ns = GREATER(slice->start_ns - GREATER(lag_ns, 0), 0);
        picture->length_ns = GREATER(picture->length_ns, slice->start_ns + slice->duration_ns);
    }
}

struct iteration_picture iteration_picture_make(const struct analysis *analysis, const struct loop_plan *plan,
                                                const change_list *changes)
{
    struct iteration_picture picture = {0};
    id_array events = loop_iteration(&plan->loop, plan->loop.typical);
    struct replay_window window = replay_iteration(analysis, &events, changes);
    int64_t begin_ns = window.steps[0].free_ns;
    int64_t latest_start_ns = 0;
    array_each (event, &events) {
        const struct replay_step *step = &window.steps[*event - window.first];
        int64_t work_ns = step->work_end_ns > 0 ? work_ns_with(analysis, changes, *event) : 0;
        if (step->end_ns > step->start_ns && event_is_call(analysis_event(analysis, *event)))
            array_push(&picture.calls, (struct iteration_slice){*event, step->start_ns - begin_ns,
                                                                step->end_ns - step->start_ns});
        if (work_ns > 0 && picture.work.count == 0)
            latest_start_ns = step->end_ns - begin_ns + analysis->timing.start_delay_ns;
        if (work_ns > 0)
            array_push(&picture.work,
                       (struct iteration_slice){*event, step->work_end_ns - work_ns - begin_ns, work_ns});
        picture.length_ns = GREATER(picture.length_ns, step->end_ns - begin_ns);
    }
    move_back_queued_work(&picture, latest_start_ns);
    free(window.steps);
    return picture;
}

void iteration_picture_free(struct iteration_picture *picture)
{
    array_free(&picture->calls);
    array_free(&picture->work);
}
