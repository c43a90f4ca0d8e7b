// A static method is called on what a function returns, and that function reads the results.
#include "case.h"

enum { N = 1 << 13 };
static unsigned total;
static bool other;
static unsigned *p;
__global__ void solve(unsigned *a, unsigned step) { device_work(20); a[0] = a[0] * 31 + step + 1; }
struct Monitor {
    Monitor &sample(const unsigned *data) { total += data[0]; return *this; }
    static void flush() { fflush(stdout); }
};
static Monitor monitor;

int main(int argc, char **)
{
    other = argc > 1;
    double begun = begin_case();
    CHECK(cudaMallocHost(&p, 4096));
    memset(p, 0, 4096);
    for (unsigned step = 0; step < 100; step++) {
        solve<<<1, 1>>>(p, step);
        CHECK(cudaDeviceSynchronize());
        if (other)
            monitor.sample(p).flush();
        total += host_work(step, 50);
    }
    CHECK(cudaDeviceSynchronize());
    total += p[0];
    return end_case(begun, total);
}
