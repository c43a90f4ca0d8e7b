#include "analyzer/model/event_lists.h"

static bool is_ending(enum operation operation)
{
    return operation == OP_CONTEXT_DESTROY || operation == OP_MODULE_UNLOAD ||
           operation == OP_STREAM_DESTROY || operation == OP_EVENT_DESTROY;
}

static void follow_events(struct event_lists *lists, const struct recording *recording,
                          const struct call_paths *paths)
{
    uint32_t *open_rows = allocate(recording->threads.count, sizeof *open_rows); // by their first stack
    for (uint32_t i = 0; i < recording->events.count; i++) {
        const struct event *event = &recording->events.items[i];
        uint32_t *row = &open_rows[event->thread];
        if (is_ending(event->operation))
            array_push(&lists->endings, i);
        if (!event_is_part_of_a_row(event))
            *row = 0;
        if (event->operation != OP_LAUNCH)
            continue;
        *row = *row != 0 ? *row : event->stack;
        lists->row_stacks[call_path_number(paths, event)] = *row;
    }
    free(open_rows);
}

void event_lists_make(struct event_lists *lists, const struct recording *recording,
                      const struct call_paths *paths, const struct lifetime *lifetimes)
{
    *lists =
        (struct event_lists){.managed_touches = allocate(paths->list.count, sizeof *lists->managed_touches),
                             .row_stacks = allocate(paths->list.count, sizeof *lists->row_stacks),
                             .path_count = paths->list.count};
    follow_events(lists, recording, paths);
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
    free(lists->row_stacks);
    array_free(&lists->endings);
}
