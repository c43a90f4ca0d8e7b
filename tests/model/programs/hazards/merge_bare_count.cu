// The count of rows is a macro without parentheses.
#include "case.h"

enum { N = 1 << 13 };
static unsigned h[N];
__global__ void add(const unsigned *in, unsigned *sum) { *sum = *sum * 31 + in[0] + in[1] * 3 + in[2] * 7; }
#define INNER 248
#define ROWS INNER + 2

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
    for (int i = 0; i < ROWS; i++)
        CHECK(cudaMemcpy(d + i * 4, h + i * 4, 16, cudaMemcpyHostToDevice));
    add<<<1, 1>>>(d + (other ? 990 : 0), d_sum);
    CHECK(cudaMemcpy(&sum, d_sum, 4, cudaMemcpyDeviceToHost));
    return end_case(begun, total + sum);
}
