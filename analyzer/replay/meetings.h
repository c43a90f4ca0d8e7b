// Sorts the processes that use MPI or NCCL into jobs, and numbers the keys of each job's ties. The calls that
// share a key are a meeting.
//
// A recording may hold several jobs: a script's, or those of merged recordings. A rank's first process
// belongs to the first job of its size, its second to the second, and so on.
#pragma once

#include "store/recording.h"

enum {
    NO_MEETING = 0 // nobody arrives there
};

struct job_member {
    uint32_t job; // from 1, or 0 for a process without ties
    uint32_t rank;
    uint32_t clock; // members with the same one have comparable times
    uint32_t first_tie;
    uint32_t end_tie;
    uint32_t leading_thread; // of those that call MPI, the one with the most calls of CUDA
};

struct job {
    uint32_t size;
    uint32_t member_count; // that are recorded
    uint32_t first_process;
};

struct meetings {
    struct job_member *members; // for each process
    ARRAY(struct job) jobs;     // the first is a blank
    uint32_t *of_ties;
    size_t count; // with NO_MEETING
};

// When a tie's call ran, or its kernel.
struct tied_period {
    int64_t start_ns;
    int64_t end_ns;
    int64_t duration_ns;
};

struct tied_period tied_period_of(const struct recording *recording, size_t tie);

void meetings_find(struct meetings *meetings, const struct recording *recording);
void meetings_free(struct meetings *meetings);
