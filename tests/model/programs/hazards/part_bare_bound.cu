// The bound of the loop that reads is a shift in a macro without parentheses.
#include "case.h"

enum { N = 1 << 13 };
static unsigned h[N];
__global__ void evolve(unsigned *a, unsigned step) { EACH(i, 400) a[i] = a[i] * 31 + step + i; }
#define BINS 1 << 4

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
        CHECK(cudaMemcpy(h, d, sizeof h, cudaMemcpyDeviceToHost));
        for (int i = 0; i < BINS; i++)
            total += h[i];
    }
    CHECK(cudaMemcpy(&sum, d_sum, 4, cudaMemcpyDeviceToHost));
    return end_case(begun, total + sum);
}
