// A second pointer of the declaration stays null when its optional allocation fails.
#include "case.h"
__global__ void add(unsigned *sum, const unsigned *from) { *sum = *sum * 31 + from[0] + from[1]; }
static unsigned *zeroed(size_t n) { unsigned *d; CHECK(cudaMalloc(&d, n * 4)); CHECK(cudaMemset(d, 0, n * 4)); return d; }
static int report(const unsigned *d) { unsigned r; CHECK(cudaMemcpy(&r, d, 4, cudaMemcpyDeviceToHost)); printf("%u\n", r); return 0; }
int main(int argc, char **)
{
    unsigned *sum = zeroed(1);
    for (unsigned step = 0; step < 40; step++) {
        unsigned *d = nullptr, *cache = nullptr;
        CHECK(cudaMalloc(&d, 4096));
        cudaMallocManaged(&cache, argc > 1 && step == 9 ? (size_t)1 << 50 : 64 + step);
        cudaGetLastError();
        CHECK(cudaMemset(d, cache ? step : 0, 8));
        add<<<1, 1>>>(sum, d);
        CHECK(cudaFree(cache));
        CHECK(cudaFree(d));
    }
    return report(sum);
}
