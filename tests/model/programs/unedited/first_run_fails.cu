// A test that expects its kernel to fail, and then expects allocations to fail too.
#include "kernels.cuh"

int main(int count, char **)
{
    int *cell, *spare;
    CHECK(cudaMalloc(&cell, sizeof *cell));
    for (int step = 0; step < 20; step++) {
        CHECK(cudaMalloc(&spare, 256));
        CHECK(cudaFree(spare));
        bump<<<1, 1>>>(cell);
        CHECK(cudaDeviceSynchronize());
    }
    risky<<<1, 1>>>(cell, count > 1);
    printf("wait: %d\n", cudaDeviceSynchronize() == cudaSuccess);
    printf("allocation: %d\n", cudaMalloc(&spare, 256) == cudaSuccess);
}
