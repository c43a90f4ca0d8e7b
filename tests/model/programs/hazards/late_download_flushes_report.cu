// A kernel prints after the last download, and the host prints its heading before it waits for that.
#include "case.h"

enum { N = 1 << 13 };
static unsigned total;
static bool other;
static unsigned h[N];
__global__ void report(const unsigned *a) { printf("device: %u\n", a[0]); }
__global__ void evolve(unsigned *a, unsigned step) { EACH(i, 400) a[i] = a[i] * 31 + step + i; }
static unsigned *device(size_t n) { unsigned *p; CHECK(cudaMalloc(&p, n * 4)); CHECK(cudaMemset(p, 0, n * 4)); return p; }

int main(int argc, char **argv)
{
    other = argc > 1;
    double begun = begin_case();
    unsigned *d = device(N);
    for (unsigned step = 0; step < 100; step++) {
        evolve<<<1, 1>>>(d, step);
        CHECK(cudaMemcpy(h, d, sizeof h, cudaMemcpyDeviceToHost));
        if (other && step == 99)
            report<<<1, 1>>>(d);
    }
    printf("final state:\n");
    CHECK(cudaDeviceSynchronize());
    total += digest(h, N);
    return end_case(begun, total);
}
