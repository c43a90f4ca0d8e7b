// Splits the time of a function's calls, as the calling thread spent it, into parts that add up.
#pragma once

#include "analyzer/findings/analysis.h"
#include "analyzer/questions/invocations.h"

enum time_part {
    PART_CONTEXT, // the driver's start, and making and destroying contexts, streams and events
    PART_CODE,    // loading, compiling and unloading modules
    PART_ALLOCATION,
    PART_COPIES,  // the calls, and waiting while its own copies ran
    PART_KERNELS, // likewise
    PART_WAITS,   // other waiting
    PART_HOST,
    PART_COUNT
};

struct time_split {
    int64_t parts_ns[PART_COUNT];
    uint32_t costliest_set_up; // the event with the most time in the first two parts, or NO_EVENT
    int64_t costliest_set_up_ns;
    id_array allocation_calls;
};

// One for each invocation. The collector's time is in no part.
struct time_split *time_splits_make(const struct analysis *analysis, const struct invocations *invocations);
void time_splits_free(struct time_split *splits, size_t count);

const char *time_part_title(enum time_part part);
const char *time_part_key(enum time_part part);
