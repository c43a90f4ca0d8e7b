// The macro waits if a function says that work is in flight, and that changes in the loop.
#include "case.h"

static unsigned *p, total;
static bool other;
__global__ void solve(unsigned *a, unsigned step) { device_work(20); a[0] = a[0] * 31 + step + 1; }
static bool in_flight;
static bool busy() { return in_flight; }
#define DRAIN() do { if (busy()) CHECK(cudaDeviceSynchronize()); } while (0)

int main(int argc, char **argv)
{
    other = argc > 1;
    double begun = begin_case();
    CHECK(cudaMallocHost(&p, 4096));
    memset(p, 0, 4096);
    for (unsigned step = 0; step < 100; step++) {
        solve<<<1, 1>>>(p, step);
        in_flight = true;
        DRAIN();
        in_flight = false;
        total += host_work(step, 50);
    }
    total += p[0];
    CHECK(cudaDeviceSynchronize());
    return end_case(begun, total + p[0]);
}
