// No copy follows the wait: the host reads managed memory that the kernel wrote.
#include "case.h"

__global__ void measure(unsigned *readings, int n, unsigned step)
{
    device_work(1000);
    EACH(i, n) readings[i] = step * 40503u + i;
}

int main()
{
    const int n = 1024;
    unsigned *readings, total = 0;
    double begun = begin_case();
    CHECK(cudaMallocManaged(&readings, n * sizeof *readings));
    for (unsigned step = 0; step < 40; step++) {
        measure<<<1, THREADS>>>(readings, n, step);
        CHECK(cudaDeviceSynchronize());
        total = total * 31 + digest(readings, n);
    }
    CHECK(cudaDeviceSynchronize());
    return end_case(begun, total);
}
