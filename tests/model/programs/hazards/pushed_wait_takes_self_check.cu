// A self-check follows the last call of a function that waits, and the program only reports its trap.
#include "case.h"

enum { N = 1 << 13 };
static unsigned total;
static bool other;
__global__ void solve(unsigned *a, unsigned step) { device_work(20); a[0] = a[0] * 31 + step + 1; }
__global__ void verify(const unsigned *a, bool bad) { if (bad) __trap(); }
static unsigned *pinned(size_t n) { unsigned *p; CHECK(cudaMallocHost(&p, n * 4)); memset(p, 0, n * 4); return p; }
static void advance(unsigned *p, unsigned step)
{
    solve<<<1, 1>>>(p, step);
    CHECK(cudaDeviceSynchronize());
}

int main(int argc, char **argv)
{
    other = argc > 1;
    double begun = begin_case();
    unsigned *p = pinned(1);
    for (unsigned step = 0; step < 100; step++) {
        advance(p, step);
        total += host_work(step, 20);
        if (step == 99 && other)
            verify<<<1, 1>>>(p, other);
    }
    if (cudaDeviceSynchronize() != cudaSuccess) {
        printf("the self-check failed\n");
        return 0;
    }
    total += p[0];
    return end_case(begun, total);
}
