// Given an argument there are no samples. The loop does not run, and its size, count - 1, is never used.
#include "case.h"

__global__ void solve(unsigned *scratch, unsigned *total, unsigned step)
{
    scratch[step] = step * 2246822519u;
    *total = *total * 31 + scratch[step];
}

int main(int argc, char **argv)
{
    const bool other = argc > 1;
    unsigned *d_total, total = 0;
    double begun = begin_case();
    CHECK(cudaMalloc(&d_total, sizeof total));
    CHECK(cudaMemset(d_total, 0, sizeof total));
    const size_t count = other ? 0 : 1 << 13;
    const unsigned steps = count > 0 ? 100 : 0;
    for (unsigned step = 0; step < steps; step++) {
        unsigned *d_scratch;
        CHECK(cudaMalloc(&d_scratch, (count - 1) * sizeof(unsigned)));
        solve<<<1, 1>>>(d_scratch, d_total, step);
        CHECK(cudaFree(d_scratch));
    }
    CHECK(cudaMemcpy(&total, d_total, sizeof total, cudaMemcpyDeviceToHost));
    return end_case(begun, total);
}
