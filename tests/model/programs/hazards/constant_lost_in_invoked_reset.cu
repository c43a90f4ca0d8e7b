// A handler that std::invoke calls resets the device, so the constants have to be uploaded again.
#include "case.h"
#include <functional>

enum { N = 1 << 13 };
__constant__ unsigned weights[N];
__device__ unsigned result[1];
static unsigned h[N];
__global__ void weigh(unsigned step) { result[0] = weights[1] + step; }
static void restart() { CHECK(cudaDeviceReset()); }
int main(int argc, char **)
{
    fill(h, N, 3);
    for (unsigned step = 0; step < 60; step++) {
        unsigned value;
        CHECK(cudaMemcpyToSymbol(weights, h, sizeof h));
        weigh<<<1, 1>>>(step);
        CHECK(cudaMemcpyFromSymbol(&value, result, sizeof value));
        printf("%u\n", value);
        if (argc > 1 && step == 30)
            std::invoke(restart);
    }
}
