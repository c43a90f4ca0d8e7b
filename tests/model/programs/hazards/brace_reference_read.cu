// The result is read through a reference that is bound with braces.
#include "case.h"

static unsigned *p, total;
static bool other;
__global__ void solve(unsigned *a, unsigned step) { device_work(400); a[0] = a[0] * 31 + step + 1 + a[1]; }

int main(int argc, char **)
{
    other = argc > 1;
    double begun = begin_case();
    unsigned noise = 1;
    CHECK(cudaMallocHost(&p, 4096));
    memset(p, 0, 4096);
    const unsigned &latest{p[0]};
    for (unsigned step = 0; step < 50; step++) {
        solve<<<1, 1>>>(p, step);
        CHECK(cudaDeviceSynchronize());
        noise = host_work(noise, 200);
        if (other)
            total += latest;
    }
    CHECK(cudaDeviceSynchronize());
    return end_case(begun, total + noise + p[0]);
}
