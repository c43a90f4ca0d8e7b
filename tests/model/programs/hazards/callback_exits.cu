// A host function ends the run, before the host prints more.
#include "case.h"

static unsigned *p, total;
static bool other;
__global__ void solve(unsigned *a, unsigned step) { device_work(20); a[0] = a[0] * 31 + step + 1; }
static void guard(void *) { if (other) exit(3); }

int main(int argc, char **argv)
{
    other = argc > 1;
    double begun = begin_case();
    CHECK(cudaMallocHost(&p, 4096));
    memset(p, 0, 4096);
    for (unsigned step = 0; step < 100; step++) {
        solve<<<1, 1>>>(p, step);
        if (other)
            CHECK(cudaLaunchHostFunc(0, guard, NULL));
        CHECK(cudaDeviceSynchronize());
        printf("%u\n", step);
        total += host_work(step, 50);
    }
    CHECK(cudaDeviceSynchronize());
    return end_case(begun, total + p[0]);
}
