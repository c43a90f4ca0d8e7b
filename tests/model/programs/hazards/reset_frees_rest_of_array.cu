// Only the reset frees all levels but the first.
#include <stdio.h>
#include <stdlib.h>
#define CHECK(call) do { cudaError_t e_ = (call); if (e_ != cudaSuccess) exit(1); } while (0)
__global__ void step(int *d) { *d = 1; }
static int compute(int value, int more)
{
    int *level[2], r;
    for (int l = 0; l <= more; l++)
        CHECK(cudaMalloc(&level[l], 60 << 20));
    int *d = level[more];
    step<<<1, 1>>>(d);
CHECK(cudaMemcpy(&r, d + 0, 4, cudaMemcpyDeviceToHost));
    CHECK(cudaFree(level[0]));
    cudaDeviceReset();
    return r;
}
int main(int argc, char **argv)
{
    for (int i = 0; i < 6; i++) {
        printf("%d\n", compute(i, argc > 1));
    }
}
