// Fits estimated GPU work to the times that were measured around it.
#pragma once

#include "store/recording.h"

// The estimates, all in one stream, after which nothing has been measured yet.
struct open_estimates {
    struct recording *recording;
    ARRAY(uint32_t) works;
    size_t first;         // those before it are settled
    bool may_be_held_up;  // by something that has no times, such as a host function
    int64_t timed_end_ns; // of all timed work so far
    int64_t *stream_ends_ns;
};

static inline bool estimates_are_open(const struct open_estimates *open)
{
    return open->first < open->works.count;
}

// The estimates up to the row `last_work` had ended by `end_ns`. From `awaited_ns` on, something had only
// been waiting for them.
void estimates_settle(struct open_estimates *open, uint32_t last_work, int64_t awaited_ns, int64_t end_ns);
