// A default argument of a constructor that emplace_back calls reads the download.
#include "case.h"
#include <vector>

enum { N = 1 << 13 };
static unsigned total;
static bool other;
__global__ void evolve(unsigned *a, unsigned step) { EACH(i, 400) a[i] = a[i] * 31 + step + i; }
static unsigned *on_device(size_t n) { unsigned *d; CHECK(cudaMalloc(&d, n * 4)); CHECK(cudaMemset(d, 0, n * 4)); return d; }
static unsigned h[N];
struct Sample { unsigned k, first; Sample(unsigned k, unsigned first = h[3]) : k(k), first(first) {} };

int main(int argc, char **argv)
{
    other = argc > 1;
    double begun = begin_case();
    std::vector<Sample> log;
    unsigned *d = on_device(N);
    for (unsigned step = 0; step < 100; step++) {
        evolve<<<1, 1>>>(d, step);
        CHECK(cudaMemcpy(h, d, sizeof h, cudaMemcpyDeviceToHost));
        if (other) {
            log.emplace_back(step);
            total += log.back().first;
        }
    }
    CHECK(cudaDeviceSynchronize());
    return end_case(begun, total);
}
