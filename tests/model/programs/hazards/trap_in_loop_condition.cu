// The loop's condition runs a check that may trap, and the host then keeps the last download.
#include "case.h"

enum { N = 1 << 13 };
static unsigned total;
static bool other;
static unsigned h[N];
__global__ void verify(const unsigned *a, bool bad) { if (bad) __trap(); }
__global__ void evolve(unsigned *a, unsigned step) { EACH(i, 400) a[i] = a[i] * 31 + step + i; }
static unsigned *device(size_t n) { unsigned *p; CHECK(cudaMalloc(&p, n * 4)); CHECK(cudaMemset(p, 0, n * 4)); return p; }
static bool is_stable(const unsigned *d, unsigned step)
{
    verify<<<1, 1>>>(d, other && step == 40);
    return cudaDeviceSynchronize() == cudaSuccess;
}

int main(int argc, char **argv)
{
    other = argc > 1;
    double begun = begin_case();
    unsigned *d = device(N);
    for (unsigned step = 0; step < 100 && is_stable(d, step); step++) {
        evolve<<<1, 1>>>(d, step);
        CHECK(cudaMemcpy(h, d, sizeof h, cudaMemcpyDeviceToHost));
    }
    total += digest(h, N);
    return end_case(begun, total);
}
