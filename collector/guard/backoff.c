#include "collector/guard/backoff.h"

#include "sampling.h"

enum {
    HISTORY_SLOTS = 16381
};

struct path_history *path_history_of(uint64_t stack_key)
{
    static struct path_history histories[HISTORY_SLOTS];
    return &histories[stack_key % HISTORY_SLOTS];
}

bool backoff_should_check(struct backoff *backoff)
{
    if (backoff->needed_streak < CHECKS_BEFORE_SAMPLING)
        return true;
    if (++backoff->skipped < CHECKED_ONE_IN)
        return false;
    backoff->skipped = 0;
    return true;
}

void backoff_report(struct backoff *backoff, bool was_needed)
{
    if (!was_needed)
        backoff->needed_streak = 0;
    else if (backoff->needed_streak < CHECKS_BEFORE_SAMPLING)
        backoff->needed_streak++;
}
