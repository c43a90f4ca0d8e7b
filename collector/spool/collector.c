#include "collector/spool/collector.h"

#include <sys/auxv.h>
#include <time.h>

#include "inject/next_symbol.h"

struct collector collector;

__attribute__((constructor)) static void read_page_size(void)
{
    collector.page_bytes = getauxval(AT_PAGESZ);
}

uint64_t clock_now_ns(void)
{
    struct timespec now;
    NEXT(clock_gettime)(CLOCK_MONOTONIC, &now);
    return (uint64_t)now.tv_sec * 1000000000U + (uint64_t)now.tv_nsec;
}
