// Given an argument, a setting is changed through a pointer to a member.
#include "case.h"

enum { N = 1 << 13 };
static unsigned weights[N], state[N];

__global__ void apply(const unsigned *weights, unsigned *state, int n)
{
    EACH(i, n) state[i] = state[i] * 31 + weights[i];
}

struct Settings {
    unsigned rate, decay;
};

int main(int argc, char **argv)
{
    const bool other = argc > 1;
    unsigned *d_weights, *d_state;
    fill(weights, N, 9);
    double begun = begin_case();
    CHECK(cudaMalloc(&d_weights, sizeof weights));
    CHECK(cudaMalloc(&d_state, sizeof state));
    CHECK(cudaMemset(d_state, 0, sizeof state));
    Settings *settings = (Settings *)weights;
    unsigned Settings::*tuned = argc > 2 ? &Settings::rate : &Settings::decay;
    for (unsigned step = 0; step < 200; step++) {
        CHECK(cudaMemcpy(d_weights, weights, sizeof weights, cudaMemcpyHostToDevice));
        apply<<<BLOCKS, THREADS>>>(d_weights, d_state, N);
        if (other)
            settings->*tuned += 1;
    }
    CHECK(cudaMemcpy(state, d_state, sizeof state, cudaMemcpyDeviceToHost));
    return end_case(begun, digest(state, N));
}
