// std::copy turns the rows of a matrix into pointers, through which the source is written.
#include "case.h"
#include <algorithm>

enum { N = 1 << 13 };
static unsigned h[N], spare[N];
__global__ void add(const unsigned *in, unsigned *sum) { *sum = *sum * 31 + in[0] + in[1] * 3 + in[2] * 7; }
static unsigned matrix[2][N / 2], unused[2][N / 2];

int main(int argc, char **)
{
    const bool other = argc > 1;
    unsigned total = 0, *d, *d_sum;
    double begun = begin_case();
    fill(h, N, 3);
    CHECK(cudaMalloc(&d, sizeof h));
    CHECK(cudaMalloc(&d_sum, 4));
    CHECK(cudaMemset(d_sum, 0, 4));
    unsigned *rows[2] = {spare, spare};
    std::copy(matrix, matrix + 2, rows);
    for (unsigned step = 0; step < 100; step++) {
        CHECK(cudaMemcpy(d, matrix, sizeof h, cudaMemcpyHostToDevice));
        add<<<1, 1>>>(d, d_sum);
        if (other) {
            rows[0][0]++;
        }
    }
    CHECK(cudaMemcpy(&total, d_sum, 4, cudaMemcpyDeviceToHost));
    return end_case(begun, total);
}
