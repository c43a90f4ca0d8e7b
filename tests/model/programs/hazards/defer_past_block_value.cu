// The wait is in a statement expression, whose last statement is its value.
#include "case.h"

enum { N = 1 << 13 };
static unsigned total;
static bool other;
__global__ void slow(unsigned *a) { device_work(400); a[0]++; }
static unsigned *pinned(size_t n) { unsigned *p; CHECK(cudaMallocHost(&p, n * 4)); memset(p, 0, n * 4); return p; }


int main(int argc, char **argv)
{
    other = argc > 1;
    double begun = begin_case();
    unsigned *p = pinned(4);
    for (unsigned step = 0; step < 100; step++) {
        unsigned seed = ({
            slow<<<1, 1>>>(p);
            cudaDeviceSynchronize();
            unsigned next = host_work(step, 50);
            next + other;
        });
        total += seed + p[0];
    }
    CHECK(cudaDeviceSynchronize());
    return end_case(begun, total);
}
