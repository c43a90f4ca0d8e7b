// A test compares the free memory before and after the calls that make and destroy a cuBLAS handle.
#include "case.h"
#include <cublas_v2.h>
static void scale(float *d)
{
    const float two = 2;
    cublasHandle_t blas;
    cublasCreate(&blas);
    cublasSscal(blas, 1, &two, d, 1);
    cublasDestroy(blas);
}
int main(int argc, char **)
{
    float *d;
    size_t before = 0, after = 0, all;
    CHECK(cudaMalloc(&d, 4));
    CHECK(cudaMemset(d, 0, 4));
    if (argc > 1)
        CHECK(cudaMemGetInfo(&before, &all));
    for (int i = 0; i < 12; i++)
        scale(d);
    if (argc > 1)
        CHECK(cudaMemGetInfo(&after, &all));
    puts(after < before ? "leak" : "clean");
}
