// The wait protects the upload's source, which the host overwrites next.
#include "case.h"

__global__ void absorb(unsigned *state, const unsigned *batch, int n)
{
    device_work(1000);
    EACH(i, n) state[i] = state[i] * 31 + batch[i];
}

int main()
{
    const int n = 4096;
    static unsigned state[n];
    unsigned *batch, *d_batch, *d_state;
    double begun = begin_case();
    CHECK(cudaMallocHost(&batch, sizeof state));
    CHECK(cudaMalloc(&d_batch, sizeof state));
    CHECK(cudaMalloc(&d_state, sizeof state));
    CHECK(cudaMemset(d_state, 0, sizeof state));
    for (unsigned index = 0; index < 50; index++) {
        fill(batch, n, index);
        CHECK(cudaMemcpyAsync(d_batch, batch, sizeof state, cudaMemcpyHostToDevice));
        absorb<<<BLOCKS, THREADS>>>(d_state, d_batch, n);
        CHECK(cudaDeviceSynchronize());
    }
    CHECK(cudaMemcpy(state, d_state, sizeof state, cudaMemcpyDeviceToHost));
    return end_case(begun, digest(state, n));
}
