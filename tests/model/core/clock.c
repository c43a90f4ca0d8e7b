#include "clock.h"

#include <stdatomic.h>
#include <sys/syscall.h>
#include <sys/time.h>
#include <time.h>
#include <unistd.h>

#include "report.h"
#include "settings.h"

enum {
    SECOND_NS = 1000000000,
    MICROSECOND_NS = 1000,
    READ_NS = 10,
};

static _Atomic uint64_t timeline_ns;
static _Atomic uint64_t awaited_ns;
static _Atomic uint64_t awaited_kernels;

// A thread that sleeps until a time of this clock would never rest if that lay in the real past.
__attribute__((constructor)) static void start_in_the_future(void)
{
    const uint64_t lead_seconds = 3600;
    struct timespec now;
    syscall(SYS_clock_gettime, CLOCK_MONOTONIC, &now);
    timeline_ns = ((uint64_t)now.tv_sec + lead_seconds) * SECOND_NS;
}

uint64_t clock_timeline_ns(void)
{
    return timeline_ns;
}

void clock_spend(uint64_t duration_ns)
{
    timeline_ns += duration_ns;
}

void clock_wait_until(uint64_t time_ns)
{
    uint64_t now_ns = timeline_ns;
    if (time_ns > now_ns)
        clock_spend(time_ns - now_ns + WAKE_UP_NS);
}

void clock_count_awaited_kernel(uint64_t duration_ns)
{
    awaited_ns += duration_ns;
    awaited_kernels++;
}

uint64_t clock_read_ns(void)
{
    if (settings()->schedule == SCHEDULE_TIMED)
        return atomic_fetch_add(&timeline_ns, READ_NS);
    report_clock_read(awaited_kernels);
    return awaited_ns;
}

int clock_gettime(clockid_t clock_id, struct timespec *result)
{
    (void)clock_id;
    uint64_t now_ns = clock_read_ns();
    *result = (struct timespec){(time_t)(now_ns / SECOND_NS), (long)(now_ns % SECOND_NS)};
    return 0;
}

#if __GLIBC_PREREQ(2, 31)
typedef void time_zone;
#else
typedef struct timezone time_zone;
#endif

int gettimeofday(struct timeval *restrict result, time_zone *restrict zone)
{
    (void)zone;
    uint64_t now_ns = clock_read_ns();
    *result = (struct timeval){(time_t)(now_ns / SECOND_NS), (long)(now_ns % SECOND_NS / MICROSECOND_NS)};
    return 0;
}

clock_t clock(void)
{
    return (clock_t)(clock_read_ns() / (SECOND_NS / CLOCKS_PER_SEC));
}

time_t time(time_t *result)
{
    time_t now = (time_t)(clock_read_ns() / SECOND_NS);
    if (result)
        *result = now;
    return now;
}
