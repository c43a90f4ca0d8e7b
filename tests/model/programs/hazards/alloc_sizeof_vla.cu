// The size is that of a variable-length array type.
#include "case.h"

enum { N = 1 << 13 };
__global__ void use(unsigned *s, unsigned *sum, size_t x) { s[0] = x; *sum = *sum * 31 + s[0]; }


int main(int argc, char **argv)
{
    const bool other = argc > 1;
    unsigned total = 0, *d, *d_sum;
    double begun = begin_case();
    CHECK(cudaMalloc(&d, N * 4));
    CHECK(cudaMalloc(&d_sum, 4));
    CHECK(cudaMemset(d, 0, N * 4));
    CHECK(cudaMemset(d_sum, 0, 4));
    int n = 1024;
    unsigned *s;
    for (unsigned step = 0; step < 100; step++) {
        CHECK(cudaMalloc(&s, sizeof(unsigned[n])));
        CHECK(cudaMemset(s, 0, n * 4));
        use<<<1, 1>>>(s, d_sum, n);
        CHECK(cudaFree(s));
        if (other)
            n += 1024;
    }
    unsigned sum;
    CHECK(cudaMemcpy(&sum, d_sum, 4, cudaMemcpyDeviceToHost));
    return end_case(begun, total + sum);
}
