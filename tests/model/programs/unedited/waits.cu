// With an argument, a kernel fails long after its first run, and the program checks no later call.
// With two, it makes none.
#include "kernels.cuh"

int main(int count, char **)
{
    int *cell, result = 0;
    CHECK(cudaMalloc(&cell, sizeof *cell));
    CHECK(cudaMemset(cell, 0, sizeof *cell));
    for (int step = 0; step < 40; step++) {
        risky<<<1, 1>>>(cell, count > 1 && step == 39);
        CHECK(cudaDeviceSynchronize()); // run: skipped, fails late
    }
    if (count > 2)
        return 0;
    cudaMemcpy(&result, cell, sizeof result, cudaMemcpyDeviceToHost);
    printf("%d\n", result);
}
