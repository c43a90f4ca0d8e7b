// The allocation is repeated, but its cudaFree is also the only wait before the host reads the result.
#include "case.h"

__global__ void solve(unsigned *scratch, unsigned *answer, unsigned step)
{
    device_work(500);
    scratch[step] = step * 2246822519u;
    *answer = scratch[step] + 1;
}

int main()
{
    unsigned *answer, total = 0;
    double begun = begin_case();
    CHECK(cudaMallocHost(&answer, sizeof *answer));
    *answer = 0;
    for (unsigned step = 0; step < 100; step++) {
        unsigned *d_scratch;
        CHECK(cudaMalloc(&d_scratch, 64 << 10));
        solve<<<1, 1>>>(d_scratch, answer, step);
        CHECK(cudaFree(d_scratch));
        total = total * 31 + *answer;
    }
    return end_case(begun, total);
}
