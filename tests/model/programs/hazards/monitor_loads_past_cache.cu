// Given an argument, a monitor polls with __ldcv until the host stops it, after a clock read.
#include "case.h"
__global__ void produce(unsigned *data) { device_work(100); *data += 1; }
__global__ void monitor(const unsigned *stop, unsigned *timed_out)
{
    long long end = clock64() + 1900000000ll;
    while (!__ldcv(stop) && clock64() < end) {
    }
    *timed_out = !__ldcv(stop);
}
static bool finish(cudaStream_t stream) { return cudaStreamSynchronize(stream) == cudaSuccess; }
int main(int argc, char **)
{
    unsigned *data, *flags;
    cudaStream_t side;
    CHECK(cudaMalloc(&data, 4));
    CHECK(cudaMemset(data, 0, 4));
    CHECK(cudaMallocHost(&flags, 8));
    CHECK(cudaStreamCreateWithFlags(&side, cudaStreamNonBlocking));
    flags[0] = flags[1] = 0;
    if (argc > 1)
        monitor<<<1, 1, 0, side>>>(flags, flags + 1);
    for (int i = 0; i < 16; i++) {
        produce<<<1, 1>>>(data);
        if (!finish(0))
            return 1;
    }
    fprintf(stderr, "%f\n", now());
    *(volatile unsigned *)flags = 1;
    CHECK(cudaDeviceSynchronize());
    printf("timed out: %u\n", flags[1]);
}
