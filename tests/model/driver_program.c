// Wastes allocations and waits through the driver's API, then copies its input to its output and ends with
// the status in its argument. With `fork` for an argument, a child of it ends first.
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cuda.h>

static void check(CUresult status)
{
    if (status != CUDA_SUCCESS)
        abort();
}

static unsigned fill_and_read(unsigned value)
{
    CUdeviceptr cell;
    check(cuMemAlloc(&cell, 1 << 20));
    check(cuMemsetD8(cell, (unsigned char)value, sizeof value));
    check(cuCtxSynchronize());
    check(cuMemcpyDtoH(&value, cell, sizeof value));
    check(cuMemFree(cell));
    return value;
}

int main(int count, char **arguments)
{
    CUcontext context;
    unsigned sum = 0;
    check(cuInit(0));
    check(cuDevicePrimaryCtxRetain(&context, 0));
    check(cuCtxSetCurrent(context));
    for (unsigned step = 0; step < 50; step++)
        sum += fill_and_read(step);
    if (count > 1 && strcmp(arguments[1], "fork") == 0 && fork() == 0)
        return 0;
    wait(NULL);
    printf("sum %u\n", sum);
    for (int byte; (byte = getchar()) != EOF;)
        putchar(byte);
    return count > 1 ? (int)strtol(arguments[1], NULL, 10) : 0;
}
