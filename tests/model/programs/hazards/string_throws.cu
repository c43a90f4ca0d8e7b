#include "case.h"
#include <string>

enum { N = 1 << 13 };
static unsigned h[N];
__global__ void evolve(unsigned *a, unsigned step) { EACH(i, 400) a[i] = a[i] * 31 + step + i; }


int main(int argc, char **argv)
{
    const bool other = argc > 1;
    unsigned total = 0;
    double begun = begin_case();
    unsigned *d;
    CHECK(cudaMalloc(&d, sizeof h));
    CHECK(cudaMemset(d, 0, sizeof h));
    std::string s = "abc";
    try {
    for (unsigned step = 0; step < 100; step++) {
        evolve<<<1, 1>>>(d, step);
        CHECK(cudaMemcpy(h, d, sizeof h, cudaMemcpyDeviceToHost));
        if (other && step == 40) {
            total += std::string(s, argc + 8).size();
        }
    }
    } catch (...) { total++; }
    total += digest(h, N);
    return end_case(begun, total);
}
