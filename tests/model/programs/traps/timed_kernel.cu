// The program times two kernels on the host's clock and keeps the faster: the wait makes the clock true.
#include "case.h"

__global__ void variant(unsigned *out, unsigned us)
{
    device_work(us);
    *out = us;
}

static double time_variant(unsigned *d_out, unsigned us)
{
    double start = now();
    variant<<<1, 1>>>(d_out, us);
    CHECK(cudaDeviceSynchronize());
    return now() - start;
}

int main()
{
    unsigned *d_out, wins = 0;
    double begun = begin_case();
    CHECK(cudaMalloc(&d_out, sizeof *d_out));
    time_variant(d_out, 1);
    for (int trial = 0; trial < 5; trial++)
        wins += time_variant(d_out, 30000) > time_variant(d_out, 100) + 0.005;
    CHECK(cudaFree(d_out));
    return end_case(begun, wins > 2);
}
