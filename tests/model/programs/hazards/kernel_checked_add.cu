// A kernel stores its result with an overflow-checked addition, and the host reads it.
#include "case.h"
__global__ void count(unsigned *total, unsigned step) { device_work(20); __builtin_add_overflow(step, 5u, total); }
int main(int argc, char **)
{
    unsigned *total, seen = 0;
    CHECK(cudaMallocHost(&total, 4));
    *total = 0;
    for (unsigned step = 0; step < 100; step++) {
        count<<<1, 1>>>(total, step);
        CHECK(cudaDeviceSynchronize());
        if (argc > 1)
            seen += *total;
    }
    CHECK(cudaDeviceSynchronize());
    printf("%u %u\n", seen, *total);
}
