// Kept memory goes back for an allocation that needs it. For one that fails anyway, that would wait for a kernel
// which is waiting for the host.
#include "kernels.cuh"

__global__ void look(const volatile int *flag, int *seen)
{
    *seen = *flag;
}

int main(int count, char **)
{
    const size_t megabyte = 1 << 20;
    const char *schedule = getenv("CUDA_MODEL_SCHEDULE");
    int *flag, *seen, *block;
    size_t free_bytes, all_bytes, pitch_bytes;
    CHECK(cudaMallocHost(&flag, sizeof *flag));
    CHECK(cudaMalloc(&seen, 16 * megabyte));
    CHECK(cudaMemGetInfo(&free_bytes, &all_bytes));
    for (int step = 0; step < 20; step++) {
        CHECK(cudaMalloc(&block, megabyte)); // run: reused
        CHECK(cudaFree(block));
    }
    if (count == 1 || strcmp(schedule, "late") != 0)
        return 0;
    // The model runs work that is asked about again and again, as a kernel's first run is.
    look<<<1, 1>>>(flag, seen);
    CHECK(cudaDeviceSynchronize());
    *flag = 0;
    look<<<1, 1>>>(flag, seen);
    printf("%d\n", cudaMalloc(&block, all_bytes - megabyte));
    printf("%d\n", cudaMallocAsync(&block, 2 * all_bytes, 0));
    printf("%d\n", cudaMallocPitch(&block, &pitch_bytes, megabyte, megabyte));
    printf("%d\n", cudaMallocHost(&block, megabyte << 40));
    *flag = 1;
    CHECK(cudaMemcpy(flag, seen, sizeof *flag, cudaMemcpyDeviceToHost));
    printf("%d\n", *flag);
    printf("%d\n", cudaMallocAsync(&block, free_bytes, 0));
}
