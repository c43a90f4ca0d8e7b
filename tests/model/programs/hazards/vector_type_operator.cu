// The library adds uint2 with an operator that reads the download.
#include "case.h"
#include <numeric>

enum { N = 1 << 13 };
static unsigned h[N], spare[N], total, *d, *d_sum;
static bool other;
__global__ void add(const unsigned *in, unsigned *sum) { *sum = *sum * 31 + in[0] + in[1] * 3 + in[2] * 7; }
__global__ void evolve(unsigned *a, unsigned step) { a[0] = a[0] * 31 + step; a[1] = a[0] * 2654435761u >> 7; a[2] = a[1] * 2654435761u >> 7; }
static uint2 operator+(uint2 a, uint2 b) { return uint2{a.x + h[b.x], a.y + h[b.y]}; }

int main(int argc, char **)
{
    other = argc > 1;
    double begun = begin_case();
    CHECK(cudaMalloc(&d, N * 4));
    CHECK(cudaMalloc(&d_sum, 4));
    CHECK(cudaMemset(d_sum, 0, 4));
    fill(h, N, 3);
    CHECK(cudaMemset(d, 0, N * 4));
    uint2 probes[2] = {{0, 1}, {1, 2}};
    const uint2 zero = {0, 0};
    for (unsigned step = 0; step < 100; step++) {
        evolve<<<1, 1>>>(d, step);
        CHECK(cudaMemcpy(h, d, N * 4, cudaMemcpyDeviceToHost));
        if (other) {
            total += std::accumulate(probes, probes + 2, zero).x;
        }
    }
    total += digest(h, N);
    unsigned sum;
    CHECK(cudaMemcpy(&sum, d_sum, 4, cudaMemcpyDeviceToHost));
    return end_case(begun, total + sum);
}
