// A for loop declares its job in the condition, and stops after the first that fits.
#include "case.h"
__global__ void solve(unsigned *a, unsigned step) { device_work(20); a[0] = a[0] * 31 + step + 1; }
static unsigned *pinned(size_t n) { unsigned *p; CHECK(cudaMallocHost(&p, n * 4)); memset(p, 0, n * 4); return p; }
static int jobs[4] = {1, 2, 3, 4};
static int *next_job(int at) { return at < 4 ? &jobs[at] : nullptr; }
int main(int argc, char **)
{
    unsigned *x = pinned(4), total = 0;
    for (unsigned round = 0; round < 100; round++) {
        for (int at = 0; int *job = next_job(at); at++) {
            if (*job < 2)
                continue;
            solve<<<1, 1>>>(x, *job);
            CHECK(cudaDeviceSynchronize());
            break;
        }
        total += host_work(round, 50);
        if (argc > 1)
            total = total * 3 + x[0];
    }
    CHECK(cudaDeviceSynchronize());
    printf("%u %u\n", total, x[0]);
}
