// A lambda copies the frame when it is made, though only a lambda within it names that.
#include "case.h"
#include <functional>

enum { N = 1 << 13 };
static unsigned h[N], spare[N], total, *d, *d_sum;
static bool other;
__global__ void add(const unsigned *in, unsigned *sum) { *sum = *sum * 31 + in[0] + in[1] * 3 + in[2] * 7; }
__global__ void evolve(unsigned *a, unsigned step) { a[0] = a[0] * 31 + step; a[1] = a[0] * 2654435761u >> 7; a[2] = a[1] * 2654435761u >> 7; }
struct Frame { unsigned v[N]; };

int main(int argc, char **)
{
    other = argc > 1;
    double begun = begin_case();
    CHECK(cudaMalloc(&d, N * 4));
    CHECK(cudaMalloc(&d_sum, 4));
    CHECK(cudaMemset(d_sum, 0, 4));
    fill(h, N, 3);
    CHECK(cudaMemset(d, 0, N * 4));
    Frame &frame = *new Frame();
    std::function<unsigned()> report = [] { return 0u; };
    for (unsigned step = 0; step < 100; step++) {
        evolve<<<1, 1>>>(d, step);
        CHECK(cudaMemcpy(frame.v, d, N * 4, cudaMemcpyDeviceToHost));
        if (other) {
            if (step == 5)
                report = [=] { auto first = [&] { return frame.v[0]; }; return first(); };
        }
    }
    total += digest(frame.v, N) + report();
    unsigned sum;
    CHECK(cudaMemcpy(&sum, d_sum, 4, cudaMemcpyDeviceToHost));
    return end_case(begun, total + sum);
}
