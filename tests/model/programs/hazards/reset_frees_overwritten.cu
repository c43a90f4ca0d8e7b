// Only the reset frees a buffer whose pointer is overwritten.
#include <stdio.h>
#include <stdlib.h>
#define CHECK(call) do { cudaError_t e_ = (call); if (e_ != cudaSuccess) exit(1); } while (0)
__global__ void step(int *d) { *d = 1; }
static int *grab(size_t n) { int *p; CHECK(cudaMalloc(&p, n)); return p; }
static int compute(int value, int more)
{
    int r, *d = grab(60 << 20);
    if (more)
        d = grab(61 << 20);
    step<<<1, 1>>>(d);
CHECK(cudaMemcpy(&r, d + 0, 4, cudaMemcpyDeviceToHost));
    CHECK(cudaFree(d));
    cudaDeviceReset();
    return r;
}
int main(int argc, char **argv)
{
    for (int i = 0; i < 6; i++) {
        printf("%d\n", compute(i, argc > 1));
    }
}
