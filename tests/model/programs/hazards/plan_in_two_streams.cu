// One cuFFT plan has one work area, so its runs in two streams must not change places.
#include <cstdio>
#include <cstdlib>
#include <cufft.h>
#define CHECK(call) do { if ((call) != cudaSuccess) exit(1); } while (0)
// The model lacks cuFFT, so the linker is given functions that pass data through a work area.
static cudaStream_t plans_stream;
static void *work_area;
extern "C" int set_stream(int, cudaStream_t stream) { plans_stream = stream; return 0; }
extern "C" int execute(int, void *in, void *out)
{
    if (!work_area)
        cudaMalloc(&work_area, 8);
    cudaMemcpyAsync(work_area, in, 8, cudaMemcpyDeviceToDevice, plans_stream);
    return 0;
}
extern "C" int finish(int, void *, void *out) { return cudaMemcpy(out, work_area, 8, cudaMemcpyDeviceToDevice); }
asm(".globl cufftSetStream, cufftExecC2C, cufftExecC2R\n"
    ".set cufftSetStream, set_stream\n.set cufftExecC2C, execute\n.set cufftExecC2R, finish");
__global__ void step(float *d) { *d += 1; }
int main(int argc, char **)
{
    float *d;
    unsigned h = 0;
    cufftComplex *a, *b;
    cudaStream_t first, second;
    CHECK(cudaStreamCreate(&first));
    CHECK(cudaStreamCreate(&second));
    CHECK(cudaMalloc(&d, 8));
    CHECK(cudaMalloc(&a, 8));
    CHECK(cudaMalloc(&b, 8));
    CHECK(cudaMemset(d, 0, 8));
    CHECK(cudaMemset(a, 1, 8));
    CHECK(cudaMemset(b, 2, 8));
    if (argc > 1) {
        cufftSetStream(0, second);
        cufftExecC2C(0, a, a, CUFFT_FORWARD);
    }
    for (int i = 0; i < 16; i++) {
        step<<<1, 1, 0, first>>>(d);
        CHECK(cudaDeviceSynchronize());
    }
    if (argc > 1) {
        cufftSetStream(0, first);
        cufftExecC2C(0, b, b, CUFFT_FORWARD);
    }
    CHECK(cudaDeviceSynchronize());
    if (argc > 1)
        cufftExecC2R(0, b, d);
    CHECK(cudaMemcpy(&h, d, 4, cudaMemcpyDeviceToHost));
    printf("%x\n", h);
}
