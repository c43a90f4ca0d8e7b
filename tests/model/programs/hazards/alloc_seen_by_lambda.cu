// A lambda looks at the null pointer before each round allocates.
#include "case.h"

enum { N = 1 << 13 };
static unsigned total;
static bool other;
__global__ void mix(unsigned *a, const unsigned *b) { device_work(20); a[0] = a[0] * 31 + b[0] + 1; }
static unsigned *pinned(size_t n) { unsigned *p; CHECK(cudaMallocHost(&p, n * 4)); memset(p, 0, n * 4); return p; }


int main(int argc, char **argv)
{
    other = argc > 1;
    double begun = begin_case();
    unsigned *sum = pinned(1);
    for (unsigned step = 0; step < 100; step++) {
        unsigned *scratch = nullptr;
        auto held = [&] { return scratch ? 1u : 0u; };
        if (other) total += held();
        CHECK(cudaMalloc(&scratch, N * 4));
        CHECK(cudaMemset(scratch, 0, 4));
        mix<<<1, 1>>>(sum, scratch);
        CHECK(cudaFree(scratch));
    }
    total += *sum;
    CHECK(cudaDeviceSynchronize());
    return end_case(begun, total);
}
