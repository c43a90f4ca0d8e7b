// What limits a run, and the questions that are worth asking of it.
#pragma once

#include "analyzer/forecast/critical_path.h"

enum run_limit {
    LIMIT_GPU_WORK,
    LIMIT_TRANSFERS,
    LIMIT_LAUNCHES, // with the delay before work starts, and before a wait returns
    LIMIT_HOST_WORK,
    LIMIT_SET_UP,     // contexts, modules, streams and allocations, after the first context
    LIMIT_MPI,        // without the waiting for other ranks, through which the path then goes
    LIMIT_SHARED_GPU, // waiting for a turn on it
    LIMIT_COUNT
};

struct limit_share {
    enum run_limit limit;
    int64_t time_ns;
};

struct hint {
    const char *command;  // the one that answers it
    const char *argument; // or NULL
    const char *text;
    int64_t time_ns;
};

// The rank that has the most of a job's critical path.
struct critical_rank {
    uint32_t rank;
    int64_t time_ns; // 0 for a run that is no job
    struct critical_part longest;
};

struct overview {
    struct critical_rank critical_rank;
    struct limit_share shares[LIMIT_COUNT]; // of the critical path, the largest first
    struct hint hints[3];
    size_t hint_count;
};

// Its strings live in the analysis's arena.
struct overview overview_make(struct analysis *analysis);

// The same in two steps, between which other cores go through the run. The analysis may still lack its
// findings at the first.
struct overview_survey *overview_start(const struct analysis *analysis);
struct overview overview_finish(struct overview_survey *survey, struct analysis *analysis);

const char *run_limit_title(enum run_limit limit);
const char *run_limit_name(enum run_limit limit);
