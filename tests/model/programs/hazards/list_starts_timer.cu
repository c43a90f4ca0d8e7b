// A member of an aggregate is a stopwatch, made from its name.
#include "case.h"

enum { N = 1 << 13 };
static unsigned total;
static bool other;
static unsigned *p;
__global__ void solve(unsigned *a, unsigned step) { device_work(20); a[0] = a[0] * 31 + step + 1; }
static double spent;
struct Watch { double start; Watch(const char *) : start(now()) {} };
struct Phase { unsigned step; Watch watch; };

int main(int argc, char **)
{
    other = argc > 1;
    double begun = begin_case();
    CHECK(cudaMallocHost(&p, 4096));
    memset(p, 0, 4096);
    for (unsigned step = 0; step < 100; step++) {
        solve<<<1, 1>>>(p, step);
        CHECK(cudaDeviceSynchronize());
        if (other) {
            Phase phase = {step, "host"};
            spent += phase.watch.start;
        }
        total += host_work(step, 50);
    }
    CHECK(cudaDeviceSynchronize());
    total += p[0];
    return end_case(begun, total);
}
