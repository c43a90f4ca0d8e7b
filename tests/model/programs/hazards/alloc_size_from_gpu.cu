// The size of the scratch buffer is computed by a kernel, which the loop waits for before it allocates.
#include "case.h"

enum { N = 1 << 13 };
static unsigned total;
static bool other;
static unsigned *pinned(size_t n) { unsigned *p; CHECK(cudaMallocHost(&p, n * 4)); memset(p, 0, n * 4); return p; }
__global__ void measure(unsigned *n, unsigned wanted) { device_work(20); *n = wanted; }
__global__ void use(unsigned *scratch, unsigned n, unsigned *sum) { EACH(i, (int)n) scratch[i] = i; *sum += scratch[n - 1]; }

int main(int argc, char **argv)
{
    other = argc > 1;
    double begun = begin_case();
    unsigned *n = pinned(1), *sum = pinned(1);
    measure<<<1, 1>>>(n, other ? 4000 : 1000);
    for (unsigned step = 0; step < 100; step++) {
        CHECK(cudaDeviceSynchronize());
        unsigned *scratch;
        CHECK(cudaMallocHost(&scratch, *n * sizeof *scratch));
        use<<<1, 1>>>(scratch, *n, sum);
        CHECK(cudaFreeHost(scratch));
    }
    total += *sum;
    CHECK(cudaDeviceSynchronize());
    return end_case(begun, total);
}
