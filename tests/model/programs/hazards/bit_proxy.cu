// An item of a vector<bool> chooses the source.
#include "case.h"
#include <vector>

enum { N = 1 << 13 };
static unsigned h[N], *d, *d_sum, total;
static bool other;
__global__ void add(const unsigned *in, unsigned *sum) { *sum = *sum * 31 + in[0] + in[1] * 3 + in[2] * 7 + in[1100]; }

int main(int argc, char **argv)
{
    other = argc > 1;
    double begun = begin_case();
    fill(h, N, 3);
    CHECK(cudaMalloc(&d, sizeof h));
    CHECK(cudaMalloc(&d_sum, 4));
    CHECK(cudaMemset(d, 0, sizeof h));
    CHECK(cudaMemset(d_sum, 0, 4));
    std::vector<bool> upper(2);
    for (unsigned step = 0; step < 100; step++) {
        CHECK(cudaMemcpy(d, h + (upper[0] ? N / 2 : 0), sizeof h / 2, cudaMemcpyHostToDevice));
        add<<<1, 1>>>(d, d_sum);
        upper[0] = other && step % 2;
    }
    unsigned sum;
    CHECK(cudaMemcpy(&sum, d_sum, 4, cudaMemcpyDeviceToHost));
    return end_case(begun, total + sum);
}
