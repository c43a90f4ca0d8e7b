// A probe closes its cuBLAS handle with the common function, and resets the device before the real work.
#include "case.h"
#include <cublas_v2.h>
__global__ void step(float *d) { *d += 1; }
static void close_blas(cublasHandle_t blas)
{
    cublasDestroy(blas);
}
int main(int argc, char **)
{
    if (argc > 1) {
        cublasHandle_t probe;
        cublasCreate(&probe);
        close_blas(probe);
        CHECK(cudaDeviceReset());
    }
    float *d, h;
    const float two = 2;
    CHECK(cudaMalloc(&d, 4));
    CHECK(cudaMemset(d, 0, 4));
    for (int i = 0; i < 12; i++) {
        cublasHandle_t blas;
        cublasCreate(&blas);
        step<<<1, 1>>>(d);
        if (cublasSscal(blas, 1, &two, d, 1) != CUBLAS_STATUS_SUCCESS)
            return 3;
        close_blas(blas);
    }
    CHECK(cudaMemcpy(&h, d, 4, cudaMemcpyDeviceToHost));
    printf("%f\n", h);
}
