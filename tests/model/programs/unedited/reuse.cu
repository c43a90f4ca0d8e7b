// Each kind of memory is allocated in a loop, and has to come back cleared.
#include "kernels.cuh"

__global__ void add_cell(int *sum, int *cell)
{
    sum[0] += ++cell[0];
}

int main(int count, char **)
{
    int *sum, total = 0;
    CHECK(cudaMalloc(&sum, sizeof *sum));
    CHECK(cudaMemset(sum, 0, sizeof *sum));
    for (int step = 0; step < 20; step++) {
        int *device, *pinned, *managed;
        size_t bytes = 4096 - (count > 1 ? step * 4 : 0);
        CHECK(cudaMalloc(&device, bytes)); // run: reused
        CHECK(cudaMallocHost(&pinned, bytes)); // run: reused
        CHECK(cudaMallocManaged(&managed, sizeof *managed)); // run: reused
        CHECK(cudaMemset(device, 0, bytes));
        *pinned = *managed = step;
        add_cell<<<1, 1>>>(sum, device);
        add_cell<<<1, 1>>>(sum, pinned);
        add_cell<<<1, 1>>>(sum, managed);
        CHECK(cudaFree(device));
        total += *pinned + *managed;
        CHECK(cudaFreeHost(pinned));
        CHECK(cudaFree(managed));
    }
    int result;
    CHECK(cudaMemcpy(&result, sum, sizeof result, cudaMemcpyDeviceToHost));
    printf("%d %d\n", result, total);
}
