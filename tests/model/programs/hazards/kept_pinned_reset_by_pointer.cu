// A checking wrapper is given cudaDeviceReset itself, between two jobs that allocate pinned memory.
#include "case.h"
template <class Function, class... Arguments> static void checked(Function function, Arguments... arguments)
{
    CHECK(function(arguments...));
}
__global__ void step(unsigned *d, unsigned k) { *d = *d * 31 + k; }
static unsigned job(unsigned k)
{
    unsigned *p;
    CHECK(cudaMallocHost(&p, 1 << 20));
    CHECK(cudaMemset(p, 1, 4));
    step<<<1, 1>>>(p, k);
    CHECK(cudaDeviceSynchronize());
    unsigned result = *p;
    CHECK(cudaFreeHost(p));
    return result;
}
int main(int argc, char **)
{
    for (unsigned i = 0; i < 30; i++) {
        printf("%u\n", job(i));
        if (argc > 1 && i == 9)
            checked(cudaDeviceReset);
    }
}
