#include "analyzer/model/event_lists.h"

static bool is_ending(enum operation operation)
{
    return operation == OP_CONTEXT_DESTROY || operation == OP_MODULE_UNLOAD ||
           operation == OP_STREAM_DESTROY || operation == OP_EVENT_DESTROY;
}

void event_lists_make(struct event_lists *lists, const struct recording *recording,
                      const struct call_paths *paths, const struct lifetime *lifetimes)
{
    *lists =
        (struct event_lists){.managed_touches = allocate(paths->list.count, sizeof *lists->managed_touches),
                             .path_count = paths->list.count};
    for (uint32_t i = 0; i < recording->events.count; i++) {
        if (is_ending(recording->events.items[i].operation))
            array_push(&lists->endings, i);
    }
    for (uint32_t i = 0; i < recording->touches.count; i++) {
        uint32_t allocation = recording->touches.items[i].allocation;
        if (recording->allocations.items[allocation].kind != MEMORY_MANAGED ||
            lifetimes[allocation].allocated == NO_EVENT)
            continue;
        id_array *touches = &lists->managed_touches[call_path_number(
            paths, &recording->events.items[lifetimes[allocation].allocated])];
        array_push(touches, i);
    }
}

void event_lists_free(struct event_lists *lists)
{
    for (size_t i = 0; i < lists->path_count; i++)
        array_free(&lists->managed_touches[i]);
    free(lists->managed_touches);
    array_free(&lists->endings);
}
