// Each call ends with a device reset, which also gives a __device__ variable its first value again.
#include "case.h"

__device__ unsigned visits = 10;

__global__ void visit(unsigned *seen, bool counts)
{
    if (counts)
        visits++;
    *seen = visits;
}

static unsigned one_call(bool counts)
{
    unsigned *d_seen, seen;
    CHECK(cudaMalloc(&d_seen, sizeof seen));
    visit<<<1, 1>>>(d_seen, counts);
    CHECK(cudaMemcpy(&seen, d_seen, sizeof seen, cudaMemcpyDeviceToHost));
    CHECK(cudaFree(d_seen));
    CHECK(cudaDeviceReset());
    return seen;
}

int main(int argc, char **)
{
    unsigned total = 0;
    double begun = begin_case();
    for (int call = 0; call < 4; call++)
        total = total * 31 + one_call(argc > 1);
    return end_case(begun, total);
}
