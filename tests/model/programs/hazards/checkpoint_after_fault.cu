// The checkpoint is read only when a wait reports a fault, to finish on the host.
#include "case.h"

enum { N = 1 << 13 };
static unsigned total;
static bool other;
__global__ void evolve(unsigned *a, unsigned step) { EACH(i, 400) a[i] = a[i] * 31 + step + i; }
__global__ void guarded(unsigned *a, bool bad) { if (bad) __trap(); a[0] += 1; }
static unsigned *on_device(size_t n) { unsigned *p; CHECK(cudaMalloc(&p, n * 4)); CHECK(cudaMemset(p, 0, n * 4)); return p; }
static unsigned first_of(const unsigned *d) { unsigned x; CHECK(cudaMemcpy(&x, d, 4, cudaMemcpyDeviceToHost)); return x; }

int main(int argc, char **argv)
{
    other = argc > 1;
    double begun = begin_case();
    unsigned *d = on_device(N), *e = on_device(4);
    unsigned *saved;
    CHECK(cudaMallocHost(&saved, N * 4));
    saved[7] = 0;
    for (unsigned step = 0; step < 100; step++) {
        evolve<<<1, 1>>>(d, step);
        guarded<<<1, 1>>>(e, other && step == 50);
        if (cudaDeviceSynchronize() != cudaSuccess) {
            printf("going on from %u on the host\n", saved[7]);
            return saved[7] != 0 ? 0 : 3;
        }
        CHECK(cudaMemcpy(saved, d, N * 4, cudaMemcpyDeviceToHost));
    }
    return end_case(begun, first_of(d));
}
