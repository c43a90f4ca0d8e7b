// The results were downloaded before an optional kernel faults, and are then saved.
#include "case.h"

enum { N = 1 << 13 };
static unsigned total;
static bool other;
__global__ void evolve(unsigned *a, unsigned step) { EACH(i, 400) a[i] = a[i] * 31 + step + i; }
__global__ void guarded(unsigned *a, bool bad) { if (bad) __trap(); a[0] += 1; }
static unsigned *on_device(size_t n) { unsigned *p; CHECK(cudaMalloc(&p, n * 4)); CHECK(cudaMemset(p, 0, n * 4)); return p; }
static unsigned h[N];

int main(int argc, char **argv)
{
    other = argc > 1;
    double begun = begin_case();
    unsigned *d = on_device(N), *e = on_device(4);
    for (unsigned step = 0; step < 100; step++) {
        evolve<<<1, 1>>>(d, step);
        CHECK(cudaMemcpy(h, d, sizeof h, cudaMemcpyDeviceToHost));
        if (other) {
            guarded<<<1, 1>>>(e, step == 50);
            cudaDeviceSynchronize();
        }
        if (cudaGetLastError() != cudaSuccess) break;
    }
    return end_case(begun, digest(h, N));
}
