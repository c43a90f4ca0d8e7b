// The kernel's pointer is in a packed struct, at an odd offset.
#include "case.h"

enum { N = 1 << 13 };
static unsigned batch[N], state[N];

#pragma pack(push, 4)
struct Job {
    int count;
    const unsigned *batch;
};
#pragma pack(pop)

__global__ void apply(Job job, unsigned *state)
{
    EACH(i, job.count) state[i] = state[i] * 31 + job.batch[i];
}

int main()
{
    unsigned *d_batch, *d_state;
    double begun = begin_case();
    CHECK(cudaMalloc(&d_state, sizeof state));
    CHECK(cudaMalloc(&d_batch, sizeof batch));
    CHECK(cudaMemset(d_state, 0, sizeof state));
    for (unsigned step = 0; step < 50; step++) {
        fill(batch, N, step);
        CHECK(cudaMemcpy(d_batch, batch, sizeof batch, cudaMemcpyHostToDevice));
        apply<<<BLOCKS, THREADS>>>(Job{N, d_batch}, d_state);
    }
    CHECK(cudaMemcpy(state, d_state, sizeof state, cudaMemcpyDeviceToHost));
    return end_case(begun, digest(state, N));
}
