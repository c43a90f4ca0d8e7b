// The source is a temporary that a reference binds.
#include "case.h"

enum { N = 1 << 13 };
static unsigned h[N], *d, *d_sum, total;
static bool other;
__global__ void add(const unsigned *in, unsigned *sum) { *sum = *sum * 31 + in[0] + in[1] * 3 + in[2] * 7; }
__attribute__((noinline)) static void apply(const unsigned &gain)
{
    CHECK(cudaMemcpy(d, &gain, 4, cudaMemcpyHostToDevice));
    add<<<1, 1>>>(d, d_sum);
}

int main(int argc, char **argv)
{
    other = argc > 1;
    double begun = begin_case();
    fill(h, N, 3);
    CHECK(cudaMalloc(&d, sizeof h));
    CHECK(cudaMalloc(&d_sum, 4));
    CHECK(cudaMemset(d, 0, sizeof h));
    CHECK(cudaMemset(d_sum, 0, 4));
    unsigned short gains[300];
    for (int i = 0; i < 300; i++)
        gains[i] = other ? i : 1;
    for (unsigned step = 0; step < 300; step++) {
        apply(gains[step]);
    }
    unsigned sum;
    CHECK(cudaMemcpy(&sum, d_sum, 4, cudaMemcpyDeviceToHost));
    return end_case(begun, total + sum);
}
