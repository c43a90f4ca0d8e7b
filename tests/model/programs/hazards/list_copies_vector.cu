// A snapshot is an aggregate, whose braces copy the vector.
#include "case.h"
#include <vector>

enum { N = 1 << 13 };
static unsigned total;
static bool other;
static unsigned *d;
__global__ void evolve(unsigned *a, unsigned step) { EACH(i, 400) a[i] = a[i] * 31 + step + i; }
struct Snapshot { unsigned step; std::vector<unsigned> state; };

int main(int argc, char **)
{
    other = argc > 1;
    double begun = begin_case();
    CHECK(cudaMalloc(&d, N * 4));
    CHECK(cudaMemset(d, 0, N * 4));
    std::vector<unsigned> h(N);
    for (unsigned step = 0; step < 100; step++) {
        evolve<<<1, 1>>>(d, step);
        CHECK(cudaMemcpy(h.data(), d, N * 4, cudaMemcpyDeviceToHost));
        if (other && step % 10 == 0) {
            Snapshot now = {step, h};
            total = total * 31 + now.state[1];
        }
    }
    total += digest(h.data(), N);
    return end_case(begun, total);
}
