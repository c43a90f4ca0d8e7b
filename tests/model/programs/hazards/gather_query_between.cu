// A failed query between two downloads leaves the function.
#include "case.h"
__global__ void step(int *d) { d[threadIdx.x] += threadIdx.x + 1; }
static int first, second, third;
static bool fetch(const int *d, int gpu)
{
    int warp;
    CHECK(cudaMemcpy(&first, d, 4, cudaMemcpyDeviceToHost));
    if (cudaDeviceGetAttribute(&warp, cudaDevAttrWarpSize, gpu) != cudaSuccess)
        return false;
    CHECK(cudaMemcpy(&second, d + 1, 4, cudaMemcpyDeviceToHost));
    CHECK(cudaMemcpy(&third, d + 2, 4, cudaMemcpyDeviceToHost));
    return true;
}
int main(int argc, char **)
{
    int *d;
    CHECK(cudaMalloc(&d, 64));
    CHECK(cudaMemset(d, 0, 64));
    for (int i = 0; i < 40; i++) {
        step<<<1, 16>>>(d);
        bool ok = fetch(d, argc > 1 && i == 7 ? 5 : 0);
        printf("%d %d %d %d\n", ok, first, second, third);
    }
}
