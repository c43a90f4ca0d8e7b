// A binding passes its stream as a number, where 0 is the default stream.
#include "case.h"
#include <stdint.h>
__global__ void solve(unsigned *a, unsigned step) { device_work(20); a[0] = a[0] * 31 + step + 1; }
static unsigned *pinned(size_t n) { unsigned *p; CHECK(cudaMallocHost(&p, n * 4)); memset(p, 0, n * 4); return p; }
static void advance(unsigned *x, unsigned round, uintptr_t stream) { solve<<<1, 1, 0, (cudaStream_t)stream>>>(x, round); }
int main(int argc, char **)
{
    unsigned *x = pinned(4), total = 0;
    cudaStream_t stream;
    CHECK(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
    uintptr_t handle = 0;
    if (argc == 1)
        handle = (uintptr_t)stream;
    for (unsigned round = 0; round < 100; round++) {
        advance(x, round, handle);
        CHECK(cudaDeviceSynchronize());
        total += host_work(round, 50);
        CHECK(cudaStreamSynchronize(stream));
        total = total * 3 + x[0];
    }
    CHECK(cudaDeviceSynchronize());
    printf("%u\n", total);
}
