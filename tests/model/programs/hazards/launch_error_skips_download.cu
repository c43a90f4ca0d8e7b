// A launch that is refused skips the download, so the host keeps the last good state.
#include "case.h"

enum { N = 1 << 13 };
static unsigned h[N];
__global__ void add(const unsigned *in, unsigned *sum) { *sum = *sum * 31 + in[0] + in[1] * 3 + in[2] * 7; }
__global__ void evolve(unsigned *a, unsigned step) { EACH(i, 400) a[i] = a[i] * 31 + step + i; }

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
    for (unsigned step = 0; step < 100; step++) {
        evolve<<<1, 1>>>(d, step);
        add<<<other && step >= 40 ? 0 : 1, 1>>>(d, d_sum);
        if (cudaGetLastError() != cudaSuccess)
            continue;
        CHECK(cudaMemcpy(h, d, sizeof h, cudaMemcpyDeviceToHost));
    }
    total += digest(h, N);
    CHECK(cudaMemcpy(&sum, d_sum, 4, cudaMemcpyDeviceToHost));
    return end_case(begun, total + sum);
}
