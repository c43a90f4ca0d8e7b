// Predicts how long the run would take with some calls changed, by simulating its threads and streams.
#pragma once

#include "analyzer/timing.h"

enum change_flag {
    CHANGE_DROP = 1 << 0,      // the call is gone
    CHANGE_KEEP_WAIT = 1 << 1, // with CHANGE_DROP: a plain wait takes its place
    CHANGE_NO_WAIT = 1 << 2,   // it no longer blocks
    CHANGE_DEFER = 1 << 3,     // its wait comes just before the event `target`
    CHANGE_NARROW = 1 << 4,    // it waits only for the stream `stream`
    CHANGE_OWN = 1 << 5,       // its own cost is `own_ns`
    CHANGE_WORK = 1 << 6,      // its GPU work takes `work_ns`
};

struct change {
    uint32_t event;
    uint32_t flags;
    uint32_t target;
    uint32_t stream;
    int64_t own_ns;
    int64_t work_ns;
};

typedef ARRAY(struct change) change_list;

// Returns when the run ends. Sorts the changes, which may be NULL; those to one event are combined.
int64_t replay(const struct recording *recording, const struct timing *timing, change_list *changes);

void change_list_append(change_list *list, const change_list *more);
