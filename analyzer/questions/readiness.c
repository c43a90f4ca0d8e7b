#include "analyzer/questions/readiness.h"

#include "analyzer/model/calls.h"
#include "analyzer/replay/gpu_clock.h"
#include "analyzer/replay/timing.h"

void readiness_find(struct readiness *readiness, const struct recording *recording)
{
    *readiness = (struct readiness){recording->works.items,
                                    allocate(recording->works.count, sizeof *readiness->ready_ns),
                                    allocate(recording->works.count, sizeof *readiness->took_turns)};
    struct gpu_clock clock;
    gpu_clock_init(&clock, recording);
    array_each (event, &recording->events) {
        if (!event_is_stream_operation(event))
            continue;
        int64_t ready_ns = gpu_clock_ready_ns(&clock, event->stream);
        for (size_t i = event->first_work; i < event->first_work + event->work_count; i++) {
            readiness->ready_ns[i] = ready_ns;
            readiness->took_turns[i] = ready_ns > clock.stream_ends_ns[event->stream];
        }
        gpu_clock_add(&clock, event, work_end_ns(recording, event));
    }
    gpu_clock_free(&clock);
}

void readiness_free(struct readiness *readiness)
{
    free(readiness->ready_ns);
    free(readiness->took_turns);
}

static int compare_works(const void *left_pointer, const void *right_pointer)
{
    const struct work *left = *(const struct work *const *)left_pointer;
    const struct work *right = *(const struct work *const *)right_pointer;
    if (left->device != right->device)
        return COMPARE(left->device, right->device);
    return left->start_ns != right->start_ns ? COMPARE(left->start_ns, right->start_ns)
                                             : COMPARE(left, right);
}

work_list works_by_start(const struct recording *recording, unsigned kinds)
{
    work_list works = {0};
    array_each (work, &recording->works) {
        if (kinds >> work->kind & 1)
            array_push(&works, work);
    }
    array_sort(&works, compare_works);
    return works;
}

work_list works_of_device(const work_list *works, size_t first)
{
    size_t end = first;
    while (end < works->count && works->items[end]->device == works->items[first]->device)
        end++;
    return (work_list){works->items + first, end - first};
}
