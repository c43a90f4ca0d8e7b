// When streams and threads begin and end, as indexes of events.
#pragma once

#include "store/recording.h"

struct stream_span {
    uint32_t first; // no call before this one can have given it work
    uint32_t last;  // the last call that names it, or NO_EVENT if it never ends
};

// Each context has one stream that never ends, to hold the work of calls that name none: the legacy stream,
// if the program uses that.
struct lifespans {
    struct stream_span *streams;
    id_array streams_by_start;
    uint32_t *thread_ends;
};

void lifespans_find(struct lifespans *lifespans, const struct recording *recording);
void lifespans_free(struct lifespans *lifespans);
