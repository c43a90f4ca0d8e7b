// The handle has to be back in host pointer mode for the factor, and one dot product is empty.
#include "case.h"
#include <cublas_v2.h>

int main(int argc, char **argv)
{
    float x[4] = {1, 2, 3, 4}, total = 0, *d_x;
    cublasHandle_t blas;
    cublasPointerMode_t mode;
    double begun = begin_case();
    cublasCreate(&blas);
    CHECK(cudaMalloc(&d_x, sizeof x));
    CHECK(cudaMemcpy(d_x, x, sizeof x, cudaMemcpyHostToDevice));
    for (int i = 0; i < 300; i++) {
        float dot = -1;
        cublasSdot(blas, i == 7 ? 0 : 4, d_x, 1, d_x, 1, &dot);
        const float factor = dot > 20 ? 0.5f : 1.5f;
        cublasSscal(blas, 4, &factor, d_x, 1);
        cublasGetPointerMode(blas, &mode);
        total += dot + mode;
    }
    CHECK(cudaDeviceSynchronize());
    return end_case(begun, total);
}
