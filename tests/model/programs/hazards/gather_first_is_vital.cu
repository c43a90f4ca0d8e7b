// Of a row of downloads the first marks the run as failed, and the others are optional statistics.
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
    unsigned *d = device(4);
    bool failed = false;
    for (unsigned step = 0; step < 200; step++) {
        unsigned sum = 0, low = 0, high = 0;
        guarded<<<1, 1>>>(d, step, other && step == 40);
        if (cudaMemcpy(&sum, d, 4, cudaMemcpyDeviceToHost) != cudaSuccess)
            failed = true;
        if (cudaMemcpy(&low, d + 1, 4, cudaMemcpyDeviceToHost) != cudaSuccess)
            low = 0;
        if (cudaMemcpy(&high, d + 2, 4, cudaMemcpyDeviceToHost) != cudaSuccess)
            high = 0;
        total += sum + low + high;
    }
    if (failed)
        return 1;
    return end_case(begun, total);
}
