// The program's clock reads: a wait before one makes the time true.
#include <sys/time.h>
#include <sys/times.h>
#include <time.h>

#include "collector/guard/host_events.h"
#include "inject/next_symbol.h"
#include "vocabulary.h"

EXPORTED int clock_gettime(clockid_t clock_id, struct timespec *result)
{
    host_events_clock_read(__builtin_return_address(0));
    // For a CPU clock, the kernel's own code in this process makes a system call, which no hook sees.
    if (!guard_is_busy() && guard_overlaps((uintptr_t)result, sizeof *result))
        host_events_access((uintptr_t)result, sizeof *result, TOUCH_WRITE);
    return NEXT(clock_gettime)(clock_id, result);
}

#if __GLIBC_PREREQ(2, 31)
typedef void time_zone;
#else
typedef struct timezone time_zone;
#endif

EXPORTED int gettimeofday(struct timeval *restrict result, time_zone *restrict zone)
{
    host_events_clock_read(__builtin_return_address(0));
    return NEXT(gettimeofday)(result, zone);
}

EXPORTED int timespec_get(struct timespec *result, int base)
{
    host_events_clock_read(__builtin_return_address(0));
    return NEXT(timespec_get)(result, base);
}

EXPORTED clock_t clock(void)
{
    host_events_clock_read(__builtin_return_address(0));
    return NEXT(clock)();
}

EXPORTED clock_t times(struct tms *result)
{
    host_events_clock_read(__builtin_return_address(0));
    return NEXT(times)(result);
}

EXPORTED time_t time(time_t *result)
{
    host_events_clock_read(__builtin_return_address(0));
    return NEXT(time)(result);
}
