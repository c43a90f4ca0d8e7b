// What the ordering model may still spend. One call can cost as much as there are streams, times the threads
// that wait for them, so it has an allowance that grows with the calls alone. Steps are counted and not
// timed: a recording has the same verdicts on any machine.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

// Each is about a nanosecond.
enum {
    STEPS_TO_MERGE_A_POINT = 1,
    STEPS_TO_SCAN_AN_ENTRY = 2,
    STEPS_TO_VISIT_AN_ACCOUNT = 4,
};

struct effort {
    int64_t steps_left;
    int64_t bytes_left;
};

static inline struct effort effort_allowed(size_t event_count)
{
    return (struct effort){.steps_left = (1LL << 30) + 1500 * (int64_t)event_count,
                           .bytes_left = (128 << 20) + 32 * (int64_t)event_count};
}

static inline void effort_spend(struct effort *effort, size_t count, int steps_each)
{
    effort->steps_left -= (int64_t)count * steps_each;
}

static inline void effort_hold(struct effort *effort, size_t bytes)
{
    effort->bytes_left -= (int64_t)bytes;
}

static inline void effort_release(struct effort *effort, size_t bytes)
{
    effort->bytes_left += (int64_t)bytes;
}

static inline bool effort_is_spent(const struct effort *effort)
{
    return effort->steps_left < 0 || effort->bytes_left < 0;
}
