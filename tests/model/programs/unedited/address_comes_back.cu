// The device is told of a pinned buffer only when its address has changed.
#include "kernels.cuh"

__global__ void write_through(int **place, int value)
{
    **place = value;
}

int main()
{
    int **place, *told = NULL, total = 0;
    CHECK(cudaMalloc(&place, sizeof *place));
    for (int step = 0; step < 20; step++) {
        int *pinned;
        CHECK(cudaMallocHost(&pinned, sizeof *pinned)); // run: reused
        if (pinned != told)
            CHECK(cudaMemcpy(place, &pinned, sizeof pinned, cudaMemcpyHostToDevice));
        told = pinned;
        write_through<<<1, 1>>>(place, step);
        CHECK(cudaDeviceSynchronize());
        total += *pinned;
        CHECK(cudaFreeHost(pinned));
    }
    printf("%d\n", total);
}
