// Each level of a template collects values while the level above still has some to fetch.
#include "case.h"
__global__ void measure(const unsigned *x, unsigned *sum) { *sum = x[0] * 3 + 1; }
__global__ void step(unsigned *x, unsigned by) { x[0] = x[0] * 5 + by; }
static unsigned *on_device(size_t n) { unsigned *d; CHECK(cudaMalloc(&d, n * 4)); CHECK(cudaMemset(d, 0, n * 4)); return d; }
static unsigned *x, *d_sum;
static int depth;
template <int Level> static unsigned cycle(int rounds)
{
    unsigned total = 0;
    for (int i = 0; i < rounds; i++) {
        unsigned sum;
        measure<<<1, 1>>>(x, d_sum);
        CHECK(cudaMemcpy(&sum, d_sum, sizeof sum, cudaMemcpyDeviceToHost));
        total = total * 3 + sum;
        step<<<1, 1>>>(x, i);
        if constexpr (Level > 0) {
            if (i % 50 == 9 && depth > 1) {
                unsigned coarse = cycle<Level - 1>(4);
                step<<<1, 1>>>(x, coarse);
            }
        }
    }
    return total;
}
int main(int argc, char **)
{
    depth = argc;
    x = on_device(1);
    d_sum = on_device(1);
    unsigned total = cycle<1>(300);
    CHECK(cudaDeviceSynchronize());
    printf("%u\n", total);
}
