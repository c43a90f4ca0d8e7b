// What the ordering model may still spend. One call can cost as much as there are live streams, times the
// threads that wait for them, so it has an allowance that grows with the calls alone. Steps are counted and
// not timed: a recording has the same verdicts on any machine.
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
    int64_t steps_reserved; // with less left, it is pressed, and precision gives way
    int64_t bytes_reserved;
    // Of streams and threads that have ended: see retirement.h.
    size_t followed_apart; // none is merged before there are more
    size_t kept_recent;    // from then on, all but the last so many may be
};

static inline struct effort effort_allowed(size_t event_count)
{
    int64_t steps = (1LL << 30) + 1500 * (int64_t)event_count;
    int64_t bytes = (128 << 20) + 32 * (int64_t)event_count;
    return (struct effort){
        steps, bytes, steps - steps / 4, bytes - bytes / 4, .followed_apart = 256, .kept_recent = 4};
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

static inline bool effort_is_pressed(const struct effort *effort)
{
    return effort->steps_left < effort->steps_reserved || effort->bytes_left < effort->bytes_reserved;
}

static inline bool effort_is_spent(const struct effort *effort)
{
    return effort->steps_left < 0 || effort->bytes_left < 0;
}
