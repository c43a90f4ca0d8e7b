// Lists that detectors share, so that none has to go through the whole run for each call path.
#pragma once

#include "analyzer/model/lifetimes.h"
#include "analyzer/model/paths.h"

struct event_lists {
    id_array endings;          // the events that destroy a context, a module, a stream or a CUDA event
    id_array *managed_touches; // for each path: the touches of the managed memory that it allocated
    uint32_t *row_stacks; // for each path of launches: the stack of the first launch in its last one's row
    size_t path_count;
};

// A row of launches is what one thread does without a call that a CUDA graph could not stand in for.
static inline bool event_is_part_of_a_row(const struct event *event)
{
    return event->operation == OP_LAUNCH || event->operation == OP_MEMSET ||
           event->operation == OP_ERROR_QUERY || event->operation == OP_EVENT_RECORD;
}

void event_lists_make(struct event_lists *lists, const struct recording *recording,
                      const struct call_paths *paths, const struct lifetime *lifetimes);
void event_lists_free(struct event_lists *lists);
