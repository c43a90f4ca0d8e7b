// A handler reads pinned memory when the program exits from within the loop.
#include <stdio.h>
#include <stdlib.h>
#define CHECK(call) do { cudaError_t e_ = (call); if (e_ != cudaSuccess) exit(1); } while (0)
__global__ void step(int *d) { d[threadIdx.x] += threadIdx.x + 1; }
static bool finish() { return cudaDeviceSynchronize() == cudaSuccess; }
static int *h;
static void summary() { printf("%d\n", h[0]); }
static void stop_if(bool asked) { if (asked) exit(0); }
int main(int argc, char **argv)
{
    CHECK(cudaMallocHost(&h, 64));
    h[0] = 0;
    atexit(summary);
    for (int i = 0; i < 16; i++) {
        step<<<1, 1>>>(h);
        if (!finish())
            return 1;
        stop_if(argc > 1 && i == 6);
    }
}
