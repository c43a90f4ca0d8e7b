// A kernel prints on the way out of the loop, and the host prints its heading before it waits for that.
#include "case.h"

enum { N = 1 << 13 };
static unsigned total;
static bool other;
__global__ void solve(unsigned *a, unsigned step) { device_work(20); a[0] = a[0] * 31 + step + 1; }
__global__ void report(const unsigned *a) { printf("device: %u\n", a[0]); }
static unsigned *pinned(size_t n) { unsigned *p; CHECK(cudaMallocHost(&p, n * 4)); memset(p, 0, n * 4); return p; }

int main(int argc, char **argv)
{
    other = argc > 1;
    double begun = begin_case();
    unsigned *p = pinned(1), *d;
    CHECK(cudaMalloc(&d, 4));
    CHECK(cudaMemset(d, 0, 4));
    for (unsigned step = 0; step < 100; step++) {
        solve<<<1, 1>>>(p, step);
        CHECK(cudaDeviceSynchronize());
        total += host_work(step, 20);
        if (other && step == 50) {
            report<<<1, 1>>>(d);
            break;
        }
    }
    printf("final state, after %u:\n", other ? 50 : p[0]);
    CHECK(cudaDeviceSynchronize());
    total += p[0];
    return end_case(begun, total);
}
