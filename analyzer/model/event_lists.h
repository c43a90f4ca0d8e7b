// Lists that detectors share, so that none has to go through the whole run for each call path.
#pragma once

#include "analyzer/model/lifetimes.h"
#include "analyzer/model/paths.h"

struct event_lists {
    id_array endings;          // the events that destroy a context, a module, a stream or a CUDA event
    id_array *managed_touches; // for each path: the touches of the managed memory that it allocated
    size_t path_count;
};

void event_lists_make(struct event_lists *lists, const struct recording *recording,
                      const struct call_paths *paths, const struct lifetime *lifetimes);
void event_lists_free(struct event_lists *lists);
