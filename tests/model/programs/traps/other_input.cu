// The upload repeats the same bytes in the recorded run. Given an argument, the program changes them.
#include "case.h"

__global__ void apply(const unsigned *weights, unsigned *state, int n)
{
    EACH(i, n) state[i] = state[i] * 31 + weights[i];
}

int main(int argc, char **)
{
    const int n = 1 << 13;
    const bool learning = argc > 1;
    static unsigned weights[n], state[n];
    unsigned *d_weights, *d_state;
    fill(weights, n, 9);
    double begun = begin_case();
    CHECK(cudaMalloc(&d_weights, sizeof weights));
    CHECK(cudaMalloc(&d_state, sizeof state));
    CHECK(cudaMemset(d_state, 0, sizeof state));
    for (unsigned step = 0; step < 200; step++) {
        CHECK(cudaMemcpy(d_weights, weights, sizeof weights, cudaMemcpyHostToDevice));
        apply<<<BLOCKS, THREADS>>>(d_weights, d_state, n);
        if (learning)
            weights[step] += step + 1;
    }
    CHECK(cudaMemcpy(state, d_state, sizeof state, cudaMemcpyDeviceToHost));
    return end_case(begun, digest(state, n));
}
