// It takes dlsym from the C library by name, as a foreign function interface does, and the driver's functions from that.
#include <cuda.h>
#include <dlfcn.h>

#include "kernels.cuh"

int main(int count, char **)
{
    int *cell, value;
    cudaStream_t stream;
    CHECK(cudaMalloc(&cell, sizeof *cell));
    CHECK(cudaMemset(cell, 0, sizeof *cell));
    CHECK(cudaDeviceSynchronize());
    CHECK(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
    for (int step = 0; step < 10; step++) {
        bump<<<1, 1, 0, stream>>>(cell);
        CHECK(cudaStreamSynchronize(stream));
    }
    if (count == 1)
        return 0;
    auto look_up = (decltype(&dlsym))dlsym(dlopen("libc.so.6", RTLD_LAZY), "dlsym");
    auto download = (decltype(&cuMemcpyDtoH))look_up(dlopen("libcuda.so.1", RTLD_LAZY), "cuMemcpyDtoH_v2");
    download(&value, (CUdeviceptr)cell, sizeof value);
    printf("%d %d\n", value, download == cuMemcpyDtoH);
}
