// Follows one process's handles and addresses, which the driver reuses, to the objects that they name.
#pragma once

#include "spool_format.h"
#include "store/recording.h"
#include "support/map.h"
#include "support/range_map.h"

struct owned_allocation {
    uint32_t allocation;
    uint32_t context;
};

enum {
    RECENT_ANSWER_BITS = 14
};

struct object_importer {
    struct recording *recording;
    struct map contexts;
    struct map streams;
    struct map cuda_events;
    struct range_map live_allocations;
    ARRAY(bool) are_whole; // from `first_allocation` on: live, and no part was given to another
    uint32_t recent_answers[1 << RECENT_ANSWER_BITS]; // of `live_allocations`, by a hash of the address
    ARRAY(struct owned_allocation) context_allocations;
    range_array found;
    bool shares_mapped_memory;
    size_t first_allocation;
};

// Fills in the event's context, stream and object, and adds its touches. Events must come in order, and this
// one must be the next in the recording. `by_network_library` says who asked about a pointer.
void object_importer_convert(struct object_importer *importer, const struct spool_event *source,
                             struct event *event, bool by_network_library);

// Frees the importer.
void object_importer_finish(struct object_importer *importer);
