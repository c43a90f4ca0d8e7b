// Threads that queue their work in one legacy stream, and the calls that would have to leave it.
#pragma once

#include "analyzer/findings/thread_hazards.h"

struct shared_stream {
    enum path_fate *fates;        // for each call path
    const struct call_path *lead; // the one that was held up longest; NULL if no move would pay
    size_t work_count;
    size_t queued_count; // of that work, behind another thread's
    struct thread_hazards hazards;
};

// The result is in the analysis's arena.
const struct shared_stream *shared_stream_find(struct analysis *analysis);

// Adds what moving these paths does to the run.
void shared_stream_add_changes(const struct analysis *analysis, const enum path_fate *fates,
                               change_list *changes);
