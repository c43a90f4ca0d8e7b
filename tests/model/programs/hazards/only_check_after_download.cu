// An unchecked download is followed by a checked wait, which alone reports a kernel that traps.
#include "case.h"

enum { N = 1 << 13 };
static unsigned total;
static bool other;
__global__ void guarded(unsigned *a, unsigned step, bool bad) { device_work(20); if (bad) __trap(); a[0] = a[0] * 31 + step + 1; }
static unsigned *device(size_t n) { unsigned *p; CHECK(cudaMalloc(&p, n * 4)); CHECK(cudaMemset(p, 0, n * 4)); return p; }

int main(int argc, char **argv)
{
    other = argc > 1;
    double begun = begin_case();
    unsigned *d = device(1);
    for (unsigned step = 0; step < 4000; step++) {
        unsigned value = 0;
        guarded<<<1, 1>>>(d, step, other && step == 40);
        cudaMemcpy(&value, d, 4, cudaMemcpyDeviceToHost);
        CHECK(cudaDeviceSynchronize());
        total += value;
    }
    return end_case(begun, total);
}
