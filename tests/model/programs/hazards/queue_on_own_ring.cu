// A std::queue is built on a ring of the program, whose storage is the source.
#include "case.h"
#include <queue>

enum { N = 1 << 13 };
static unsigned h[N], spare[N];
__global__ void add(const unsigned *in, unsigned *sum) { *sum = *sum * 31 + in[0] + in[1] * 3 + in[2] * 7; }
struct Ring {
    using value_type = unsigned; using reference = unsigned &; using const_reference = const unsigned &; using size_type = size_t;
    size_t first = 0;
    unsigned &front() { return h[first]; }
};

int main(int argc, char **)
{
    const bool other = argc > 1;
    unsigned total = 0, *d, *d_sum;
    double begun = begin_case();
    fill(h, N, 3);
    CHECK(cudaMalloc(&d, sizeof h));
    CHECK(cudaMalloc(&d_sum, 4));
    CHECK(cudaMemset(d_sum, 0, 4));
    std::queue<unsigned, Ring> pending;
    for (unsigned step = 0; step < 100; step++) {
        CHECK(cudaMemcpy(d, h, sizeof h, cudaMemcpyHostToDevice));
        add<<<1, 1>>>(d, d_sum);
        if (other) {
            pending.front()++;
        }
    }
    CHECK(cudaMemcpy(&total, d_sum, 4, cudaMemcpyDeviceToHost));
    return end_case(begun, total);
}
