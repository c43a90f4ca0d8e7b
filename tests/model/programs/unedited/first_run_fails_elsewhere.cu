// The kernel that fails at its first run is in another stream than the one that is waited for, and its first launch was refused.
#include "kernels.cuh"

int main(int count, char **)
{
    int *cell;
    cudaStream_t first, second;
    cudaEvent_t done;
    CHECK(cudaMalloc(&cell, sizeof *cell));
    CHECK(cudaStreamCreate(&first));
    CHECK(cudaStreamCreate(&second));
    CHECK(cudaEventCreateWithFlags(&done, cudaEventDisableTiming));
    for (int step = 0; step < 40; step++) {
        bump<<<1, 1, 0, first>>>(cell);
        if (step == 39) {
            risky<<<1, 5000, 0, first>>>(cell, 0);
            printf("launch: %d\n", cudaGetLastError() == cudaSuccess);
            risky<<<1, 1, 0, first>>>(cell, count > 1);
        }
        cudaEventRecord(done, first);
        cudaStreamWaitEvent(second, done);
        if (cudaStreamSynchronize(second) != cudaSuccess) // run: skipped
            printf("failed in step %d\n", step);
    }
}
