// What the analysis of one rank's recording leaves, small enough to keep for thousands of ranks. Its keys are
// the same in every rank that does the same.
#pragma once

#include "analyzer/findings/analysis.h"

#define SUMMARY_KEY_LIMIT (1ULL << 53) // as JSON holds it

struct path_time {
    uint64_t key;
    int64_t time_ns; // in the path's calls
};

struct rank_summary {
    uint32_t rank;
    uint32_t job_size; // 0 unless the recording is of exactly one rank
    uint32_t flags;    // enum process_flag
    int64_t busy_ns;   // see analysis_busy_ns
    // Each verdict that a call path had, with its reason and the line that it rests on; the kinds of waste
    // that a path has; and what the recording says of the program and its sources.
    ARRAY(uint64_t) facts;
    ARRAY(struct path_time) paths; // sorted by their keys
};

void rank_summary_make(struct rank_summary *summary, struct recording *recording);
void rank_summary_free(struct rank_summary *summary);

uint64_t rank_summary_path_key(const struct recording *recording, const struct call_path *path);

// NULL if the rank made no such call.
const struct path_time *rank_summary_path(const struct rank_summary *summary, uint64_t key);

// The few ranks that stand for a job: the busiest, the least busy, one in between, and for each fact one that
// has it. So a call is needless in the chosen ones only if it is so in all. Of several summaries of one rank,
// all are chosen or none. The caller frees the array.
bool *rank_summaries_choose(const struct rank_summary *summaries, size_t count);
