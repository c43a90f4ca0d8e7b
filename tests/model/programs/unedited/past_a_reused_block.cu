// Calls that run past an allocation are refused, also where it lies in a larger block that was kept.
#include "kernels.cuh"

int main()
{
    static char host[4096];
    for (int step = 0; step < 8; step++) {
        char *device;
        size_t bytes = sizeof host - step * 64;
        CHECK(cudaMalloc(&device, bytes)); // run: reused
        printf("%d", cudaMemset(device, 1, sizeof host) == cudaSuccess);
        printf("%d\n", cudaMemcpy(device, host, sizeof host, cudaMemcpyHostToDevice) == cudaSuccess);
        CHECK(cudaFree(device));
    }
}
