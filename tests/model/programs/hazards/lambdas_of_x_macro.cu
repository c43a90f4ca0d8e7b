// An X macro makes a lambda for each hook, and the second writes the source.
#include "case.h"
#include <functional>
#include <vector>

enum { N = 1 << 13 };
static unsigned h[N], spare[N];
__global__ void add(const unsigned *in, unsigned *sum) { *sum = *sum * 31 + in[0] + in[1] * 3 + in[2] * 7; }
static void log_step() { spare[1]++; }
static void tune() { h[0]++; }
#define HOOKS(X) X(log_step) X(tune)
#define ADD_HOOK(name) hooks.push_back([] { name(); });

int main(int argc, char **)
{
    const bool other = argc > 1;
    unsigned total = 0, *d, *d_sum;
    double begun = begin_case();
    fill(h, N, 3);
    CHECK(cudaMalloc(&d, sizeof h));
    CHECK(cudaMalloc(&d_sum, 4));
    CHECK(cudaMemset(d_sum, 0, 4));
    std::vector<std::function<void()>> hooks;
    HOOKS(ADD_HOOK)
    for (unsigned step = 0; step < 100; step++) {
        CHECK(cudaMemcpy(d, h, sizeof h, cudaMemcpyHostToDevice));
        add<<<1, 1>>>(d, d_sum);
        if (other) {
            for (auto &hook : hooks) hook();
        }
    }
    CHECK(cudaMemcpy(&total, d_sum, 4, cudaMemcpyDeviceToHost));
    return end_case(begun, total);
}
