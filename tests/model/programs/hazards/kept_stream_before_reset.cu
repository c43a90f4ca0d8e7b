// A self-test gives its stream to the common release function, and resets the device before the real work.
#include "case.h"
__global__ void step(unsigned *d, unsigned k) { *d = *d * 31 + k; }
static void release(cudaStream_t s)
{
    CHECK(cudaStreamDestroy(s));
}
static void self_test()
{
    cudaStream_t s;
    CHECK(cudaStreamCreate(&s));
    release(s);
    CHECK(cudaDeviceReset());
}
int main(int argc, char **)
{
    if (argc > 1)
        self_test();
    unsigned *d, h = 0;
    CHECK(cudaMalloc(&d, 4));
    CHECK(cudaMemset(d, 0, 4));
    for (int i = 0; i < 200; i++) {
        cudaStream_t s;
        CHECK(cudaStreamCreate(&s));
        step<<<1, 1, 0, s>>>(d, 2);
        CHECK(cudaMemcpyAsync(&h, d, 4, cudaMemcpyDeviceToHost, s));
        CHECK(cudaStreamSynchronize(s));
        release(s);
        printf("%u\n", h);
    }
}
