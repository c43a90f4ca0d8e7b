// cuBLAS works between the launches, in a stream that the program has given it, with a factor that changes.
#include "steps.cuh"
#include <cublas_v2.h>
static __global__ void bump(float *value) { *value += 1; }
int main()
{
    float *value = (float *)new_cell();
    cublasHandle_t blas;
    cudaStream_t stream;
    CHECK(cudaStreamCreate(&stream));
    cublasCreate(&blas);
    cublasSetStream(blas, stream);
    for (unsigned step = 0; step < STEPS; step++) {
        float factor = 0.5f + step / 1000.f;
        bump<<<1, 1, 0, stream>>>(value); // likely changes
        cublasSscal(blas, 1, &factor, value, 1); // likely changes
    }
    cudaStream_t after;
    cublasGetStream(blas, &after);
    printf("%u %d\n", fetch((unsigned *)value), after == stream);
}
