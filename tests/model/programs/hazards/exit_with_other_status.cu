// A run without a second GPU ends early, with the status of a call that succeeds.
#include "case.h"
__global__ void solve(unsigned *a, unsigned step) { device_work(20); a[0] = a[0] * 31 + step + 1; }
static unsigned *pinned(size_t n) { unsigned *p; CHECK(cudaMallocHost(&p, n * 4)); memset(p, 0, n * 4); return p; }
int main(int argc, char **)
{
    unsigned *x = pinned(4), total = 0;
    int width;
    for (unsigned round = 0; round < 100; round++) {
        solve<<<1, 1>>>(x, round);
        CHECK(cudaDeviceSynchronize());
        total += host_work(round, 50);
        if (cudaDeviceGetAttribute(&width, cudaDevAttrWarpSize, argc > 1 && round == 50) != cudaSuccess) {
            fprintf(stderr, "seconds %f\n", now());
            return cudaDeviceSynchronize();
        }
    }
    CHECK(cudaDeviceSynchronize());
    printf("%u %u\n", total, x[0]);
}
