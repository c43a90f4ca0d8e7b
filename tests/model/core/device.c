#include "device.h"

#include <pthread.h>

#include "memory.h"
#include "report.h"
#include "scheduler.h"
#include "settings.h"
#include "streams.h"

cuuint64_t device_pool_threshold;

// Recursive, since a host function may end the program.
static pthread_mutex_t lock = PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP;

void device_lock(void)
{
    pthread_mutex_lock(&lock);
}

void device_unlock(void)
{
    pthread_mutex_unlock(&lock);
}

CUresult device_reset(void)
{
    streams_wait_for_all();
    scheduler_clear_error();
    streams_destroy_all();
    memory_reset();
    device_pool_threshold = 0;
    return CUDA_SUCCESS;
}

// Work that nobody waited for counts in the report. What it prints is lost, as CUDA documents.
__attribute__((destructor)) static void report_at_exit(void)
{
    if (settings()->schedule == SCHEDULE_TIMED)
        return;
    device_lock();
    struct frontier rest = streams_all_work();
    scheduler_run(&rest);
    report_print(memory_digest());
    device_unlock();
}
