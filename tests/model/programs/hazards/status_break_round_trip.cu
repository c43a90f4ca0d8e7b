// The program's own status rejects a step, and the next upload rolls it back.
#include "case.h"

enum { N = 1 << 13 };
static unsigned h[N];
__global__ void evolve(unsigned *a, unsigned step) { EACH(i, 400) a[i] = a[i] * 31 + step + i; }
static cudaError_t validate(unsigned step, unsigned limit) { return step < limit ? cudaSuccess : cudaErrorInvalidValue; }

int main(int argc, char **argv)
{
    const bool other = argc > 1;
    unsigned total = 0, sum = 0, *d, *d_sum;
    double begun = begin_case();
    fill(h, N, 3);
    CHECK(cudaMalloc(&d, sizeof h));
    CHECK(cudaMalloc(&d_sum, 4));
    CHECK(cudaMemset(d, 0, sizeof h));
    CHECK(cudaMemset(d_sum, 0, 4));
    unsigned limit = other ? 40 : 1000;
    for (unsigned step = 0; step < 100; step++) {
        CHECK(cudaMemcpy(d, h, sizeof h, cudaMemcpyHostToDevice));
        evolve<<<1, 1>>>(d, step);
        if (validate(step % 50, limit) != cudaSuccess)
            continue;
        CHECK(cudaMemcpy(h, d, sizeof h, cudaMemcpyDeviceToHost));
    }
    total += digest(h, N);
    CHECK(cudaMemcpy(&sum, d_sum, 4, cudaMemcpyDeviceToHost));
    return end_case(begun, total + sum);
}
