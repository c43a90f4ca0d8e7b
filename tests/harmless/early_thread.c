// A library that starts a busy thread as it is loaded, as OpenBLAS does.
#include <pthread.h>
#include <sched.h>

static void *yield_for_ever(void *unused)
{
    while (sched_yield() == 0)
        continue;
    return unused;
}

__attribute__((constructor)) static void start_thread(void)
{
    pthread_t thread;
    pthread_create(&thread, NULL, yield_for_ever, NULL);
}
