// A program for the stand-in driver. Without arguments it waits needlessly in every round. With some it is a
// launcher: it starts CUDA, sleeps, runs them as a command, and sleeps again.
#include <stdbool.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#include "standin.h"

enum {
    ROUNDS = 20,
    ROUND_MICROSECONDS = 4000,
    SLEEP_MICROSECONDS = 300000,
};

static int launch(char **command)
{
    int status;
    usleep(SLEEP_MICROSECONDS);
    if (fork() == 0) {
        execvp(command[0], command);
        _exit(127);
    }
    bool has_failed = wait(&status) < 0 || status != 0;
    usleep(SLEEP_MICROSECONDS);
    return has_failed;
}

int main(int count, char **arguments)
{
    static struct standin_kernel kernel = {.name = "step", .duration_ns = 1000ULL * ROUND_MICROSECONDS};
    CUcontext context;
    if (cuInit(0) != CUDA_SUCCESS || cuDevicePrimaryCtxRetain(&context, 0) != CUDA_SUCCESS)
        return 1;
    cuCtxSetCurrent(context);
    if (count > 1)
        return launch(arguments + 1);
    for (int round = 0; round < ROUNDS; round++) {
        cuLaunchKernel((CUfunction)&kernel, 1, 1, 1, 1, 1, 1, 0, NULL, NULL, NULL);
        cuCtxSynchronize();
        usleep(ROUND_MICROSECONDS);
    }
    return 0;
}
