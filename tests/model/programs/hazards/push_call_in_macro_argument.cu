// Another caller is the argument of a macro that reads afterwards.
#include "case.h"
static unsigned *p, total, noise = 1;
static bool other;
__global__ void solve(unsigned *a, unsigned step) { device_work(400); a[0] = a[0] * 31 + step + 1; }
static void advance(unsigned step)
{
    solve<<<1, 1>>>(p, step);
    CHECK(cudaDeviceSynchronize());
}
#define THEN_READ(call) call; total += p[0]

int main(int argc, char **argv)
{
    other = argc > 1;
    double begun = begin_case();
    CHECK(cudaMallocHost(&p, 4096));
    memset(p, 0, 4096);
    for (unsigned step = 0; step < 40; step++) {
        advance(step);
        noise = host_work(noise, 200);
    }
    total += p[0];
    if (other) {
        THEN_READ(advance(1));
    }
    CHECK(cudaDeviceSynchronize());
    return end_case(begun, total + noise + p[0]);
}
