// A cuBLAS handle is made in every call, and some calls give it a stream.
#include <cstdio>
#include <cstdlib>
#define CHECK(call) do { cudaError_t e_ = (call); if (e_ != cudaSuccess) exit(1); } while (0)
#include <cublas_v2.h>
__global__ void step(float *d) { d[threadIdx.x] += 1; }
static void scale(float *d, const cudaStream_t *stream)
{
    const float two = 2;
    cublasHandle_t blas;
    cublasCreate(&blas);
    if (stream)
        cublasSetStream(blas, *stream);
    cublasSscal(blas, 4, &two, d, 1);
    if (!stream)
        step<<<1, 4>>>(d);
    cublasDestroy(blas);
}
int main(int argc, char **)
{
    float *d, h[4];
    cudaStream_t side;
    CHECK(cudaStreamCreateWithFlags(&side, cudaStreamNonBlocking));
    CHECK(cudaMalloc(&d, 16));
    CHECK(cudaMemset(d, 0, 16));
    for (int i = 0; i < 12; i++)
        scale(d, argc > 1 && i == 2 ? &side : nullptr);
    CHECK(cudaMemcpy(h, d, 16, cudaMemcpyDeviceToHost));
    printf("%f\n", h[0]);
}
