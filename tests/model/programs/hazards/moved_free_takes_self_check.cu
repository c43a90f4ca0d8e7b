// A self-check below the last free may trap, which the program only reports; a free after the loop would make it fatal.
#include "case.h"

enum { N = 1 << 13 };
static unsigned total;
static bool other;
__global__ void verify(const unsigned *a, bool bad) { if (bad) __trap(); }
__global__ void mix(unsigned *a, const unsigned *b) { device_work(20); a[0] = a[0] * 31 + b[0] + 1; }
static unsigned *pinned(size_t n) { unsigned *p; CHECK(cudaMallocHost(&p, n * 4)); memset(p, 0, n * 4); return p; }

int main(int argc, char **argv)
{
    other = argc > 1;
    double begun = begin_case();
    unsigned *p = pinned(1);
    for (unsigned step = 0; step < 100; step++) {
        unsigned *scratch;
        CHECK(cudaMalloc(&scratch, N * 4));
        CHECK(cudaMemset(scratch, 1, 4));
        mix<<<1, 1>>>(p, scratch);
        CHECK(cudaFree(scratch));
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
