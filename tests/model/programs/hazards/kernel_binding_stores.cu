// A set-up kernel stores a pointer by way of a structured binding, and another writes through it.
#include "case.h"

enum { N = 1 << 13 };
static unsigned h[N], spare[N], total, *d, *d_sum;
static bool other;
__global__ void add(const unsigned *in, unsigned *sum) { *sum = *sum * 31 + in[0] + in[1] * 3 + in[2] * 7; }
struct Halves { unsigned *low, *high; };
__device__ Halves split(unsigned *all) { return {all, all + N / 2}; }
__global__ void set_up(unsigned **rows, unsigned *all) { auto [low, high] = split(all); rows[0] = low; rows[1] = high; }
__global__ void bump(unsigned **rows) { rows[0][0]++; }

int main(int argc, char **)
{
    other = argc > 1;
    double begun = begin_case();
    CHECK(cudaMalloc(&d, N * 4));
    CHECK(cudaMalloc(&d_sum, 4));
    CHECK(cudaMemset(d_sum, 0, 4));
    fill(h, N, 3);
    unsigned **rows;
    CHECK(cudaMalloc(&rows, 16));
    set_up<<<1, 1>>>(rows, d);
    CHECK(cudaDeviceSynchronize());
    for (unsigned step = 0; step < 100; step++) {
        CHECK(cudaMemcpy(d, h, N * 4, cudaMemcpyHostToDevice));
        add<<<1, 1>>>(d, d_sum);
        if (other) {
            bump<<<1, 1>>>(rows);
        }
    }
    unsigned sum;
    CHECK(cudaMemcpy(&sum, d_sum, 4, cudaMemcpyDeviceToHost));
    return end_case(begun, total + sum);
}
