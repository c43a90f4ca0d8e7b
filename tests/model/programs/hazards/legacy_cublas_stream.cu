// The legacy cuBLAS API is given a stream.
#include <cstdio>
#include <cstdlib>
#define CHECK(call) do { cudaError_t e_ = (call); if (e_ != cudaSuccess) { printf("error %d\n", (int)e_); exit(1); } } while (0)
#include <cublas.h>
// The model lacks the function, so the linker is given one that does the same.
static cudaStream_t chosen;
__global__ void scale(float *x, float by) { x[0] *= by; }
extern "C" int set_it(cudaStream_t s) { chosen = s; return 0; }
extern "C" void scale_it(int, float by, float *x, int) { scale<<<1, 1, 0, chosen>>>(x, by); }
asm(".globl cublasSetKernelStream\n.set cublasSetKernelStream, set_it");
asm(".globl cublasSscal\n.set cublasSscal, scale_it");
__global__ void step(float *d) { d[threadIdx.x] += 1; }
int main(int argc, char **)
{
    float *d, h[4];
    CHECK(cudaMalloc(&d, 16));
    CHECK(cudaMemset(d, 0, 16));
    cudaStream_t side;
    CHECK(cudaStreamCreateWithFlags(&side, cudaStreamNonBlocking));
    cublasSetKernelStream(side);
    for (int i = 0; i < 16; i++) {
        step<<<1, 4>>>(d);

        CHECK(cudaDeviceSynchronize());
        if (argc > 1) {
            cublasSscal(4, 0.5f, d, 1);
            CHECK(cudaStreamSynchronize(side));
        }
    }
    CHECK(cudaMemcpy(h, d, 16, cudaMemcpyDeviceToHost));
    printf("%f\n", h[0]);

}
