// A limit of SIZE_MAX means no limit, and large limits turn the log on.
#include "case.h"
#include <stdint.h>

enum { N = 1 << 13 };
static unsigned total;
static bool other;
__global__ void solve(unsigned *a, unsigned step) { device_work(20); a[0] = a[0] * 31 + step + 1; }
static unsigned *pinned(size_t n) { unsigned *p; CHECK(cudaMallocHost(&p, n * 4)); memset(p, 0, n * 4); return p; }
static size_t log_limit() {
    if (other) return SIZE_MAX;
    return 0;
}

int main(int argc, char **argv)
{
    other = argc > 1;
    double begun = begin_case();
    unsigned *p = pinned(N);
    
    for (unsigned step = 0; step < 100; step++) {
        solve<<<1, 1>>>(p, step);
        CHECK(cudaDeviceSynchronize());
        if (log_limit() > 16) total += p[0];
    }
    total += p[0];
    return end_case(begun, total);
}
