// An overflow-checked multiplication sets the size of the allocation.
#include "case.h"
__global__ void add(unsigned *sum, const unsigned *from) { *sum = *sum * 31 + from[0] + from[1]; }
static unsigned *zeroed(size_t n) { unsigned *d; CHECK(cudaMalloc(&d, n * 4)); CHECK(cudaMemset(d, 0, n * 4)); return d; }
static int report(const unsigned *d) { unsigned r; CHECK(cudaMemcpy(&r, d, 4, cudaMemcpyDeviceToHost)); printf("%u\n", r); return 0; }
int main(int argc, char **)
{
    unsigned *sum = zeroed(1), *d;
    size_t bytes = 4096;
    for (size_t step = 0; step < 40; step++) {
        if (argc > 1 && __builtin_mul_overflow(step + 1, (size_t)65536, &bytes))
            break;
        CHECK(cudaMalloc(&d, bytes));
        CHECK(cudaMemset(d, 1, bytes));
        add<<<1, 1>>>(sum, d);
        CHECK(cudaFree(d));
    }
    return report(sum);
}
