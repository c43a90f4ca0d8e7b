// Two stages each need a scratch buffer, never both at once. Given an argument, each takes 60% of the free memory.
#include "case.h"

__global__ void solve(unsigned *scratch, unsigned *total, unsigned step)
{
    scratch[step] = step * 2246822519u;
    *total = *total * 31 + scratch[step];
}

int main(int argc, char **)
{
    unsigned *d_total, total = 0;
    size_t free_bytes, all_bytes;
    double begun = begin_case();
    CHECK(cudaMalloc(&d_total, sizeof total));
    CHECK(cudaMemset(d_total, 0, sizeof total));
    CHECK(cudaMemGetInfo(&free_bytes, &all_bytes));
    const size_t bytes = argc > 1 ? free_bytes / 10 * 6 : 64 << 10;
    const unsigned steps = argc > 1 ? 2 : 100;
    for (unsigned step = 0; step < steps; step++) {
        unsigned *d_forward;
        CHECK(cudaMalloc(&d_forward, bytes));
        solve<<<1, 1>>>(d_forward, d_total, step);
        CHECK(cudaFree(d_forward));
        unsigned *d_backward;
        CHECK(cudaMalloc(&d_backward, bytes));
        solve<<<1, 1>>>(d_backward, d_total, step + 1);
        CHECK(cudaFree(d_backward));
    }
    CHECK(cudaMemcpy(&total, d_total, sizeof total, cudaMemcpyDeviceToHost));
    return end_case(begun, total);
}
