// A kernel's lines show at each wait, between the host's.
#include "kernels.cuh"

int main()
{
    int *cell;
    CHECK(cudaMalloc(&cell, sizeof *cell));
    CHECK(cudaMemset(cell, 0, sizeof *cell));
    for (int step = 0; step < 20; step++) {
        chatty<<<1, 1>>>(cell, 1);
        CHECK(cudaDeviceSynchronize());
        printf("step %d\n", step);
    }
}
