// A refused launch skips the second use of the value, but not the first.
#include "case.h"
__global__ void measure(const unsigned *x, unsigned *sum) { *sum = x[0] * 3 + 1; }
__global__ void step(unsigned *x, unsigned by) { x[0] = x[0] * 5 + by; }
static unsigned *on_device(size_t n) { unsigned *d; CHECK(cudaMalloc(&d, n * 4)); CHECK(cudaMemset(d, 0, n * 4)); return d; }
int main(int argc, char **)
{
    unsigned total = 0, accepted = 0, *x = on_device(1), *d_sum = on_device(1);
    for (int i = 0; i < 300; i++) {
        unsigned sum;
        measure<<<1, 1>>>(x, d_sum);
        CHECK(cudaMemcpy(&sum, d_sum, sizeof sum, cudaMemcpyDeviceToHost));
        total = total * 3 + sum;
        step<<<argc > 1 && i % 7 == 3 ? 0 : 1, 1>>>(x, i);
        if (cudaGetLastError() != cudaSuccess)
            continue;
        accepted += sum;
    }
    CHECK(cudaDeviceSynchronize());
    printf("%u %u\n", total, accepted);
}
