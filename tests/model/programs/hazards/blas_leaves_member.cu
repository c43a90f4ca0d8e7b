// A routine of cuBLAS starts in a struct's first array, and runs on through its other members.
#include "case.h"
#include <cublas_v2.h>

enum { N = 1 << 13 };
static unsigned h[N], total;
__global__ void add(const unsigned *in, unsigned *sum) { *sum = *sum * 31 + in[0] + in[1] * 3 + in[2] * 7; }
__global__ void put(unsigned *out, unsigned step) { out[0] = 0x00303030 + (step & 7); out[1] = 0x31 + (step & 7); out[2] = step; }
struct Body { float position[2]; unsigned mass, charge; };
static Body *bodies; static cublasHandle_t blas;
static unsigned *d2;
int main(int argc, char **argv)
{
    const bool other = argc > 1;
    unsigned sum = 0, *d, *d_sum;
    double begun = begin_case();
    CHECK(cudaMalloc(&d, N * 4));
    CHECK(cudaMalloc(&d_sum, 4));
    CHECK(cudaMemset(d, 0, N * 4));
    CHECK(cudaMemset(d_sum, 0, 4));
    fill(h, N, 3);
    cublasCreate(&blas);
    CHECK(cudaMalloc(&bodies, N * 4));
    CHECK(cudaMemset(bodies, 0, N * 4));
    CHECK(cudaMalloc(&d2, N * 4));
    CHECK(cudaMemset(d2, 0, N * 4));
    for (unsigned step = 0; step < 100; step++) {
        CHECK(cudaMemcpy(d, &bodies[0].mass, 4, cudaMemcpyDeviceToDevice));
        add<<<1, 1>>>(d, d_sum);
        if (other) { put<<<1, 1>>>(d2, step); cublasScopy(blas, 4, (float *)d2, 1, &bodies[0].position[0], 1); }
    }
    CHECK(cudaMemcpy(&sum, d_sum, 4, cudaMemcpyDeviceToHost));
    return end_case(begun, total + sum);
}
