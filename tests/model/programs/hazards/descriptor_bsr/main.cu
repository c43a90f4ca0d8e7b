// A library writes through a descriptor that cusparseCreateBsr made.
#include "case.h"
#include "library.h"
enum { N = 1 << 13 };
static unsigned h[N], spare[N], total, *d, *d_sum;
static bool other;
__global__ void add(const unsigned *in, unsigned *sum) { *sum = *sum * 31 + in[0] + in[1] * 3 + in[2] * 7; }


int main(int argc, char **)
{
    other = argc > 1;
    double begun = begin_case();
    CHECK(cudaMalloc(&d, N * 4));
    CHECK(cudaMemset(d, 0, N * 4));
    CHECK(cudaMalloc(&d_sum, 4));
    CHECK(cudaMemset(d_sum, 0, 4));
    fill(h, N, 3);
    cusparseContext *handle = nullptr;
    cusparseSpMatDescr *m;
    cusparseCreateBsr(&m, d);
    for (unsigned step = 0; step < 100; step++) {
        CHECK(cudaMemcpy(d, h, N * 4, cudaMemcpyHostToDevice));
        add<<<1, 1>>>(d, d_sum);
        if (other) {
            cusparseSDDMM(handle, m);
        }
    }
    unsigned sum;
    CHECK(cudaMemcpy(&sum, d_sum, 4, cudaMemcpyDeviceToHost));
    return end_case(begun, total + sum);
}
