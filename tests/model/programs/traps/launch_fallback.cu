// Given an argument, a launch is refused for its block size, and the program does that step on the host.
#include "case.h"

enum { N = 1 << 13 };
static unsigned weights[N], state[N];

__global__ void apply(const unsigned *weights, unsigned *state, int n)
{
    EACH(i, n) state[i] = state[i] * 31 + weights[i];
}

__global__ void decay(unsigned *state)
{
    state[threadIdx.x] /= 2;
}

int main(int argc, char **argv)
{
    const bool other = argc > 1;
    unsigned *d_weights, *d_state;
    fill(weights, N, 9);
    double begun = begin_case();
    CHECK(cudaMalloc(&d_weights, sizeof weights));
    CHECK(cudaMalloc(&d_state, sizeof state));
    CHECK(cudaMemset(d_state, 0, sizeof state));
    const int threads = other ? 2048 : 256;
    for (unsigned step = 0; step < 200; step++) {
        CHECK(cudaMemcpy(d_weights, weights, sizeof weights, cudaMemcpyHostToDevice));
        apply<<<BLOCKS, THREADS>>>(d_weights, d_state, N);
        decay<<<1, threads>>>(d_state);
        if (cudaGetLastError() != cudaSuccess)
            weights[step] /= 2;
    }
    CHECK(cudaMemcpy(state, d_state, sizeof state, cudaMemcpyDeviceToHost));
    return end_case(begun, digest(state, N));
}
