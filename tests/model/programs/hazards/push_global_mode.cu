// The wait at the end of the function depends on a mode that the caller changes afterwards.
#include "case.h"

static unsigned *p, total;
static bool other;
__global__ void solve(unsigned *a, unsigned step) { device_work(20); a[0] = a[0] * 31 + step + 1; }
static bool blocking = true;
#define FINISH() do { if (blocking) CHECK(cudaDeviceSynchronize()); } while (0)
static void advance(unsigned step)
{
    solve<<<1, 1>>>(p, step);
    FINISH();
}

int main(int argc, char **argv)
{
    other = argc > 1;
    double begun = begin_case();
    CHECK(cudaMallocHost(&p, 4096));
    memset(p, 0, 4096);
    for (unsigned step = 0; step < 100; step++) {
        blocking = true;
        advance(step);
        blocking = !other;
        total += host_work(step, 50);
    }
    total += p[0];
    CHECK(cudaDeviceSynchronize());
    return end_case(begun, total + p[0]);
}
