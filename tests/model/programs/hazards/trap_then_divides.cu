// The checked wait keeps the host from dividing by a count whose unchecked download failed.
#include "case.h"

enum { N = 1 << 13 };
static unsigned total;
static bool other;
static unsigned *device(size_t n) { unsigned *p; CHECK(cudaMalloc(&p, n * 4)); CHECK(cudaMemset(p, 0, n * 4)); return p; }
__global__ void count(unsigned *a, unsigned step, bool bad) { if (bad) __trap(); a[0] = step + 1; }

int main(int argc, char **argv)
{
    other = argc > 1;
    double begun = begin_case();
    unsigned *d = device(1);
    for (unsigned step = 0; step < 400; step++) {
        unsigned members = 0;
        count<<<1, 1>>>(d, step, other && step == 40);
        CHECK(cudaDeviceSynchronize());
        cudaMemcpy(&members, d, 4, cudaMemcpyDeviceToHost);
        total += 100000 / members;
    }
    CHECK(cudaDeviceSynchronize());
    return end_case(begun, total);
}
