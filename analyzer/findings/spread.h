// How a time differs between the ranks of a job: those in the recording, and those known only by a summary.
#pragma once

#include "analyzer/findings/analysis.h"

struct rank_time {
    uint32_t rank;
    int64_t time_ns;
};

struct spread {
    size_t rank_count; // that have such a time; 0 for a run that is no job
    struct rank_time least;
    struct rank_time median;
    struct rank_time most;
    int64_t mean_ns;
};

// Of each rank's time for its own work, if MPI or NCCL ties them together.
struct spread spread_of_load(const struct analysis *analysis);

// Of the time in a path's calls.
struct spread spread_of_path(const struct analysis *analysis, const struct call_path *path);

// NULL if the process is no rank.
const struct rank *rank_of_process(const struct recording *recording, uint32_t process);
