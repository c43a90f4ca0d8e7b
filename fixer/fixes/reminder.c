#include "fixer/fixes/reminder.h"

#include <stdatomic.h>
#include <unistd.h>

#include "fixer/base/signals.h"

enum {
    PERIOD_US = 1000,
    IDLE_PERIODS = 1000,
};

static atomic_bool is_running;

// The last look is for a thread that has just found this one running.
static void *remind(void *function)
{
    bool (*look)(void) = function;
    for (int idle_count = 0; idle_count < IDLE_PERIODS;) {
        usleep(PERIOD_US);
        idle_count = look() ? 0 : idle_count + 1;
    }
    is_running = false;
    do
        usleep(PERIOD_US);
    while (look() && !is_running);
    return NULL;
}

bool reminder_ensure(bool (*look)(void))
{
    if (!is_running && !atomic_exchange(&is_running, true))
        is_running = own_thread_start(remind, look);
    return is_running;
}
