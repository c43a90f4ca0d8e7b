// The checked wait ends a search whose kernel traps; the unchecked download of its flag would never end it.
#include "case.h"

enum { N = 1 << 13 };
static unsigned total;
static bool other;
static unsigned *device(size_t n) { unsigned *p; CHECK(cudaMalloc(&p, n * 4)); CHECK(cudaMemset(p, 0, n * 4)); return p; }
__global__ void expand(unsigned *a, unsigned *more, unsigned level, bool bad) { if (bad) __trap(); a[0] += level; *more = level < 400; }

int main(int argc, char **argv)
{
    other = argc > 1;
    double begun = begin_case();
    unsigned *d = device(1), *d_more = device(1), more = 1, level = 0;
    while (more) {
        expand<<<1, 1>>>(d, d_more, level, other && level == 40);
        CHECK(cudaDeviceSynchronize());
        cudaMemcpy(&more, d_more, 4, cudaMemcpyDeviceToHost);
        level++;
    }
    CHECK(cudaMemcpy(&total, d, 4, cudaMemcpyDeviceToHost));
    return end_case(begun, total);
}
