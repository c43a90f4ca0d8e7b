#include "case.h"

static unsigned *p, seen;
__global__ void solve(unsigned *a, unsigned step) { device_work(400); a[0] = a[0] * 31 + step + 1 + a[1]; }


int main(int argc, char **argv)
{
    const bool other = argc > 1;
    unsigned total = 0;
    double begun = begin_case();
    unsigned noise = 1;
    cudaStream_t s;
    CHECK(cudaMallocHost(&p, 4096));
    memset(p, 0, 4096);
    CHECK(cudaStreamCreate(&s));
    unsigned steps = other ? 0 : 50;
    if (steps == 0)
        CHECK(cudaStreamDestroy(s));
    for (unsigned step = 0; step < steps; step++) {
        solve<<<1, 1, 0, s>>>(p, step);
        CHECK(cudaStreamSynchronize(s));
        noise = host_work(noise, 200);
    }
    total = p[0] + noise;
    return end_case(begun, total);
}
