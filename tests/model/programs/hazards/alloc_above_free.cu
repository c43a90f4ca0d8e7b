// The first round frees a large buffer before it allocates its own.
#include "case.h"
__global__ void add(unsigned *sum, const unsigned *from) { *sum = *sum * 31 + from[0] + from[1]; }
static unsigned *zeroed(size_t n) { unsigned *d; CHECK(cudaMalloc(&d, n * 4)); CHECK(cudaMemset(d, 0, n * 4)); return d; }
static int report(const unsigned *d) { unsigned r; CHECK(cudaMemcpy(&r, d, 4, cudaMemcpyDeviceToHost)); printf("%u\n", r); return 0; }
int main(int argc, char **)
{
    const size_t bytes = argc > 1 ? 150 << 20 : 4096;
    unsigned *sum = zeroed(1), *setup, *d;
    CHECK(cudaMalloc(&setup, bytes));
    for (unsigned step = 0; step < 40; step++) {
        if (step == 0)
            CHECK(cudaFree(setup));
        CHECK(cudaMalloc(&d, bytes));
        CHECK(cudaMemset(d, step, 8));
        add<<<1, 1>>>(sum, d);
        CHECK(cudaFree(d));
    }
    return report(sum);
}
