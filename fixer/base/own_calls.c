#include "fixer/base/own_calls.h"

#include <sched.h>
#include <stdatomic.h>

static atomic_uint open_count;

void own_calls_begin(void)
{
    open_count++;
}

void own_calls_end(void)
{
    open_count--;
}

void own_calls_await(void)
{
    while (open_count > 0)
        sched_yield();
}
