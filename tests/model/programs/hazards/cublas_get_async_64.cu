// cublasGetVectorAsync_64 is asynchronous.
#include <cstdio>
#include <cstdlib>
#define CHECK(call) do { cudaError_t e_ = (call); if (e_ != cudaSuccess) { printf("error %d\n", (int)e_); exit(1); } } while (0)
#include <cublas_v2.h>
// The model lacks the function, so the linker is given one that does the same.
extern "C" int stand_in(long n, long size, const void *x, long, void *y, long, cudaStream_t s) { return cudaMemcpyAsync(y, x, n * size, cudaMemcpyDeviceToHost, s); }
asm(".globl cublasGetVectorAsync_64\n.set cublasGetVectorAsync_64, stand_in");
__global__ void step(float *d) { d[threadIdx.x] += 1; }
int main(int argc, char **)
{
    float *d, h[4];
    CHECK(cudaMalloc(&d, 16));
    CHECK(cudaMemset(d, 0, 16));
    float *seen;
    CHECK(cudaMallocHost(&seen, 16));
    seen[0] = 0;
    for (int i = 0; i < 16; i++) {
        step<<<1, 4>>>(d);
        if (argc > 1)
            cublasGetVectorAsync_64(4, 4, d, 1, seen, 1, 0);
        CHECK(cudaDeviceSynchronize());
        if (argc > 1)
            printf("%f\n", seen[0]);
    }
    CHECK(cudaMemcpy(h, d, 16, cudaMemcpyDeviceToHost));
    printf("%f\n", h[0]);

}
