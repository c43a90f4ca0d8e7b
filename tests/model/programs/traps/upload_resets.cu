// The same bytes go up every time, but a kernel has changed the destination since.
#include "case.h"

__global__ void evolve(unsigned *state, int n, unsigned trial)
{
    EACH(i, n) state[i] = state[i] * 69069u + trial;
}

int main()
{
    const int n = 1 << 13;
    static unsigned initial[n];
    unsigned *d_state, last, total = 0;
    fill(initial, n, 3);
    double begun = begin_case();
    CHECK(cudaMalloc(&d_state, sizeof initial));
    for (unsigned trial = 0; trial < 200; trial++) {
        CHECK(cudaMemcpy(d_state, initial, sizeof initial, cudaMemcpyHostToDevice));
        evolve<<<BLOCKS, THREADS>>>(d_state, n, trial);
        CHECK(cudaMemcpy(&last, d_state + n - 1, sizeof last, cudaMemcpyDeviceToHost));
        total = total * 31 + last;
    }
    return end_case(begun, total);
}
