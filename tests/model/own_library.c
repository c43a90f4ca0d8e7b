// A program's library that has variables with names of the C library's functions, and finds a function of the
// driver's with RTLD_NEXT. It has the program's `main` too.
#include <dlfcn.h>
#include <stdio.h>

#include <cuda.h>

int times[2];
int alarm;

static void print_variables(void)
{
    times[1] += 2;
    alarm += 3;
    printf("variables %d %d\n", times[1], alarm);
}

static void print_uploads(void)
{
    CUcontext context;
    CUdeviceptr cell;
    int seen[3];
    cuInit(0);
    cuDevicePrimaryCtxRetain(&context, 0);
    cuCtxSetCurrent(context);
    cuMemAlloc(&cell, sizeof(int));
    __typeof__(&cuMemcpyHtoD) upload = dlsym(RTLD_NEXT, "cuMemcpyHtoD_v2");
    for (int i = 0; i < 3; i++) {
        upload(cell, &i, sizeof i);
        cuMemcpyDtoH(&seen[i], cell, sizeof(int));
    }
    printf("uploads %d %d %d\n", seen[0], seen[1], seen[2]);
}

int main(void)
{
    print_variables();
    print_uploads();
}
