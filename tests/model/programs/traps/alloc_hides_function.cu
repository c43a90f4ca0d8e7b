// The loop's pointer has the name of a function that is called after the loop.
#include "case.h"

__global__ void solve(unsigned *scratch, unsigned *total, unsigned step)
{
    scratch[step] = step * 2246822519u;
    *total = *total * 31 + scratch[step];
}

static unsigned checksum(unsigned value)
{
    return value ^ value >> 16;
}

int main(int argc, char **argv)
{
    const bool other = argc > 1;
    unsigned *d_total, total = 0;
    double begun = begin_case();
    CHECK(cudaMalloc(&d_total, sizeof total));
    CHECK(cudaMemset(d_total, 0, sizeof total));
    for (unsigned step = 0; step < 100; step++) {
        unsigned *checksum;
        CHECK(cudaMalloc(&checksum, 64 << 10));
        solve<<<1, 1>>>(checksum, d_total, step);
        CHECK(cudaFree(checksum));
    }
    CHECK(cudaMemcpy(&total, d_total, sizeof total, cudaMemcpyDeviceToHost));
    total = checksum(total);
    return end_case(begun, total);
}
