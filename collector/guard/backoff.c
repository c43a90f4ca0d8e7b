#include "collector/guard/backoff.h"

enum {
    HISTORY_SLOTS = 16381,
    STREAK_BEFORE_SKIPPING = 16,
    SKIPPED_PER_CHECK = 30, // 31 is prime, so checks do not fall in step with a program's own period
};

struct path_history *path_history_of(uint64_t stack_key)
{
    static struct path_history histories[HISTORY_SLOTS];
    return &histories[stack_key % HISTORY_SLOTS];
}

bool backoff_should_check(struct backoff *backoff)
{
    if (backoff->needed_streak < STREAK_BEFORE_SKIPPING)
        return true;
    if (backoff->skipped++ < SKIPPED_PER_CHECK)
        return false;
    backoff->skipped = 0;
    return true;
}

void backoff_report(struct backoff *backoff, bool was_needed)
{
    if (!was_needed)
        backoff->needed_streak = 0;
    else if (backoff->needed_streak < STREAK_BEFORE_SKIPPING)
        backoff->needed_streak++;
}
