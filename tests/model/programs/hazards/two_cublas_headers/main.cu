// Another file includes cuBLAS's old header, which does not go with the one that a kept handle needs.
#include <stdio.h>
#include <stdlib.h>
#define CHECK(call) do { cudaError_t e_ = (call); if (e_ != cudaSuccess) exit(1); } while (0)
#include <cublas_v2.h>
void scale(float *d)
{
    const float two = 2;
    cublasHandle_t blas;
    cublasCreate(&blas);
    cublasSscal(blas, 4, &two, d, 1);
    cublasDestroy(blas);
}
void seed(int *d);
int main(int argc, char **argv)
{
    int *d;
    CHECK(cudaMalloc(&d, 64));
    CHECK(cudaMemset(d, 0, 64));
    for (int i = 0; i < 12; i++) {
        seed(d);
        scale((float *)d);
    }
    int r;
    CHECK(cudaMemcpy(&r, d, 4, cudaMemcpyDeviceToHost));
    printf("%d\n", r);
}
