// A check inside a macro passes for the place before that macro.
#include "case.h"

static unsigned *p, total, waits;
static bool other;
__global__ void solve(unsigned *a, unsigned step) { device_work(5); a[0] = a[0] * 31 + step + 1; }
static bool finish() { return cudaDeviceSynchronize() == cudaSuccess; }
static bool drain() { return cudaStreamSynchronize(0) == cudaSuccess; }
#define PROBE() do { total += p[0]; solve<<<1, 1>>>(p, 1); if (!drain()) exit(1); CHECK(cudaGetLastError()); total += p[0]; } while (0)

int main(int argc, char **argv)
{
    other = argc > 1;
    double begun = begin_case();
    CHECK(cudaMallocHost(&p, 4096));
    memset(p, 0, 4096);
    
    for (unsigned step = 0; step < 200; step++) {
        solve<<<1, 1>>>(p, step);
        if (!finish()) exit(1);
        solve<<<1, 1>>>(p, step);
        if (!finish()) exit(1);
        if (other && step % 50 == 3) {
            PROBE();
        }
    }
    CHECK(cudaDeviceSynchronize());
    for (unsigned i = 0; i < 100; i++) {
        solve<<<1, 1>>>(p, i);
        if (!drain()) exit(1);
    }
    CHECK(cudaDeviceSynchronize());
    return end_case(begun, total + p[0]);
}
