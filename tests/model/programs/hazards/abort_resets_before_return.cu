// A run that gives up resets the device before it returns a failure, and the wait names a stream.
#include "case.h"

enum { N = 1 << 13 };
static unsigned total;
static bool other;
static unsigned *p;
__global__ void solve(unsigned *a, unsigned step) { device_work(20); a[0] = a[0] * 31 + step + 1; }

int main(int argc, char **)
{
    other = argc > 1;
    double begun = begin_case();
    CHECK(cudaMallocHost(&p, 4096));
    memset(p, 0, 4096);
    cudaStream_t s;
    CHECK(cudaStreamCreate(&s));
    for (unsigned step = 0; step < 100; step++) {
        solve<<<1, 1, 0, s>>>(p, step);
        CHECK(cudaStreamSynchronize(s));
        if (other && step == 40) {
            cudaDeviceReset();
            return 2;
        }
        total += host_work(step, 50);
    }
    total += p[0];
    return end_case(begun, total);
}
