// A lambda captures a copy of *this, and runs after the loop.
#include "case.h"
#include <functional>

enum { N = 1 << 13 };
static unsigned total;
static bool other;
static unsigned *d;
__global__ void evolve(unsigned *a, unsigned step) { EACH(i, 400) a[i] = a[i] * 31 + step + i; }
struct State {
    unsigned v[N];
    std::function<unsigned()> snapshot() { return [*this] { return v[1]; }; }
};
static State state;

int main(int argc, char **)
{
    other = argc > 1;
    double begun = begin_case();
    CHECK(cudaMalloc(&d, N * 4));
    CHECK(cudaMemset(d, 0, N * 4));
    std::function<unsigned()> later;
    for (unsigned step = 0; step < 100; step++) {
        evolve<<<1, 1>>>(d, step);
        CHECK(cudaMemcpy(state.v, d, N * 4, cudaMemcpyDeviceToHost));
        if (other && step == 40)
            later = state.snapshot();
    }
    if (later)
        total += later();
    total += digest(state.v, N);
    return end_case(begun, total);
}
