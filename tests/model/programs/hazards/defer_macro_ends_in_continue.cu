// A macro of two statements may skip the rest of the round.
#include "case.h"
static unsigned *p, total, noise = 1;
static bool other;
__global__ void solve(unsigned *a, unsigned step) { device_work(400); a[0] = a[0] * 31 + step + 1; }
#define WORK_OR_SKIP(c) noise = host_work(noise, 200); if (c) continue

int main(int argc, char **argv)
{
    other = argc > 1;
    double begun = begin_case();
    CHECK(cudaMallocHost(&p, 4096));
    memset(p, 0, 4096);
    for (unsigned step = 0; step < 40; step++) {
        if (other) total += p[0];
        solve<<<1, 1>>>(p, step);
        CHECK(cudaDeviceSynchronize());
        WORK_OR_SKIP(other);
        total += p[0];
    }
    CHECK(cudaDeviceSynchronize());
    return end_case(begun, total + noise + p[0]);
}
