// Where the GPU can use ordinary memory, cuBLAS works on what malloc gave.
#include "case.h"
#include <cublas_v2.h>
__global__ void count(unsigned *a) { device_work(20); a[0]++; }
static unsigned *on_device(size_t n) { unsigned *d; CHECK(cudaMalloc(&d, n * 4)); CHECK(cudaMemset(d, 0, n * 4)); return d; }
int main(int argc, char **)
{
    cublasHandle_t blas;
    cublasCreate(&blas);
    float *x = (float *)malloc(16);
    unsigned *steps = on_device(1), total = 0;
    const float factor = 1.05f;
    x[0] = x[1] = x[2] = x[3] = 1;
    for (unsigned round = 0; round < 100; round++) {
        count<<<1, 1>>>(steps);
        if (argc > 1)
            cublasSscal(blas, 4, &factor, x, 1);
        CHECK(cudaDeviceSynchronize());
        total += host_work(round, 50);
        if (argc > 1)
            total = total * 3 + (unsigned)(x[0] * 100);
    }
    CHECK(cudaDeviceSynchronize());
    printf("%u %f\n", total, x[0]);
}
