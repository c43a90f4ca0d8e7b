// Each way to learn the time makes up for a skipped wait. On the model, the host can see whether a kernel has run.
#include <dlfcn.h>
#include <signal.h>
#include <sys/syscall.h>
#include <sys/sysinfo.h>
#include <sys/time.h>
#include <sys/times.h>
#include <sys/timex.h>
#include <unistd.h>

#include "kernels.cuh"

static void read_clock(int way)
{
    struct timeval now;
    struct timex state = {};
    struct tms used;
    struct sysinfo system;
    struct itimerval never = {};
    void *c_library = dlopen("libc.so.6", RTLD_LAZY);
    if (way == 0)
        syscall(SYS_times, &used);
    if (way == 1)
        ntp_adjtime(&state);
    if (way == 2)
        sysinfo(&system);
    if (way == 3)
        times(&used);
    if (way == 4)
        ((decltype(&times))dlsym(RTLD_DEFAULT, "times"))(&used);
    if (way == 5)
        ((int (*)(timeval *, void *))dlsym(c_library, "gettimeofday"))(&now, NULL);
    if (way == 6)
        ((decltype(&syscall))dlsym(c_library, "syscall"))(SYS_times, &used);
    if (way == 7)
        raise(SIGURG);
    if (way == 8)
        pclose(popen(":", "r"));
    if (way == 9 && fork() == 0)
        raise(SIGKILL);
    if (way == 10)
        syscall(SYS_setitimer, ITIMER_REAL, &never, NULL);
}

// The last way sets a timer, so no later wait is skipped.
int main(int count, char **)
{
    int *cell;
    CHECK(cudaMalloc(&cell, sizeof *cell));
    CHECK(cudaMemset(cell, 0, sizeof *cell));
    for (int way = 0; way < 12; way++) {
        for (int step = 0; step < 5; step++) {
            bump<<<1, 1>>>(cell);
            CHECK(cudaDeviceSynchronize()); // run: skipped
        }
        if (count > 1) {
            read_clock(way);
            printf("%d\n", *(volatile int *)cell);
        }
    }
}
