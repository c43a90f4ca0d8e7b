// The second loop waits only when debugging, so the first may not count on that.
#include "case.h"

static unsigned *p, total;
static bool other;
__global__ void solve(unsigned *a, unsigned step) { device_work(20); a[0] = a[0] * 31 + step + 1; }
#define DEBUG_SYNC() do { if (debug) CHECK(cudaDeviceSynchronize()); } while (0)

int main(int argc, char **argv)
{
    other = argc > 1;
    double begun = begin_case();
    CHECK(cudaMallocHost(&p, 4096));
    memset(p, 0, 4096);
    const bool debug = !other;
    unsigned *q;
    CHECK(cudaMallocHost(&q, 4096));
    q[0] = 0;
    for (unsigned step = 0; step < 100; step++) {
        solve<<<1, 1>>>(p, step);
        CHECK(cudaDeviceSynchronize());
        total += host_work(step, 50);
    }
    for (unsigned step = 0; step < 400; step++) {
        solve<<<1, 1>>>(q, step);
        DEBUG_SYNC();
        total += host_work(step, 50);
    }
    if (debug)
        total += q[0];
    total += p[0];
    CHECK(cudaDeviceSynchronize());
    return end_case(begun, total + p[0]);
}
