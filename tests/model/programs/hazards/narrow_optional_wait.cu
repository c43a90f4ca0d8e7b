// The wide wait is made only in some rounds, by a flag that starts false.
#include "case.h"

static unsigned *p, total;
static bool other;
__global__ void solve(unsigned *a, unsigned step) { device_work(20); a[0] = a[0] * 31 + step + 1; }
#define CHECK_IF(wanted, call) do { if (wanted) CHECK(call); } while (0)
__global__ void slow(unsigned *a) { device_work(400); a[0]++; }

int main(int argc, char **argv)
{
    other = argc > 1;
    double begun = begin_case();
    CHECK(cudaMallocHost(&p, 4096));
    memset(p, 0, 4096);
    unsigned *q;
    CHECK(cudaMalloc(&q, 4));
    CHECK(cudaMemset(q, 0, 4));
    bool report = !other;
    for (unsigned step = 0; step < 100; step++) {
        solve<<<1, 1>>>(p, step);
        slow<<<1, 1>>>(q);
        report = true;
        CHECK_IF(report, cudaDeviceSynchronize());
        total += p[0];
        total += host_work(step, 50);
        report = !other;
    }
    CHECK(cudaDeviceSynchronize());
    return end_case(begun, total + p[0]);
}
