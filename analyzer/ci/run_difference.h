// What changed from one recording to another: the findings, and the times.
#pragma once

#include "analyzer/findings/analysis.h"

enum finding_fate {
    FATE_FIXED,
    FATE_NEW,
    FATE_REMAINS,
    FATE_INTENDED, // it is still there, and a comment now marks it
    FATE_MINOR,    // it is still there, and saves too little to be listed
    FATE_UNKNOWN,  // it is in one only, and the other could not judge those calls
    FATE_COUNT
};

struct finding_pair {
    enum finding_fate fate;
    const struct finding *before; // either may be NULL
    const struct finding *after;
};

struct time_pair {
    const char *name;
    int64_t before_ns;
    int64_t after_ns;
    uint64_t count_before; // of calls, or of pieces of GPU work
    uint64_t count_after;
};

typedef ARRAY(struct time_pair) time_pairs;

struct run_difference {
    struct analysis *before;
    struct analysis *after;
    ARRAY(struct finding_pair) findings; // by fate, and then in their analyses' order
    time_pairs limits;                   // one for each enum run_limit, in its order
    time_pairs calls;                    // the largest change first
    time_pairs works;                    // likewise
};

void run_difference_find(struct run_difference *difference, struct analysis *before, struct analysis *after);
void run_difference_free(struct run_difference *difference);

const char *fate_name(enum finding_fate fate);
