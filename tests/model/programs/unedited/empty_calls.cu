// A copy or fill of no bytes in the legacy stream does not order two other streams, even after a skipped wait.
#include "kernels.cuh"

__global__ void raise_flag(int *flag)
{
    *flag = 1;
}

__global__ void look(const int *flag, int *seen)
{
    *seen = *flag;
}

int main(int count, char **)
{
    const char *schedule = getenv("CUDA_MODEL_SCHEDULE");
    cudaStream_t apart, first, second;
    int *cells, seen;
    CHECK(cudaStreamCreateWithFlags(&apart, cudaStreamNonBlocking));
    CHECK(cudaStreamCreate(&first));
    CHECK(cudaStreamCreate(&second));
    CHECK(cudaMalloc(&cells, 4 * sizeof *cells));
    CHECK(cudaMemset(cells, 0, 4 * sizeof *cells));
    look<<<1, 1>>>(cells, cells + 1);
    raise_flag<<<1, 1>>>(cells + 2);
    CHECK(cudaDeviceSynchronize());
    if (count == 1 || strcmp(schedule, "reversed") != 0)
        return 0;
    raise_flag<<<1, 1, 0, apart>>>(cells + 2);
    CHECK(cudaStreamSynchronize(apart));
    look<<<1, 1, 0, first>>>(cells, cells + 1);
    CHECK(cudaMemsetAsync(cells + 3, 0, 0, 0));
    CHECK(cudaMemcpyAsync(cells + 3, cells + 2, 0, cudaMemcpyDeviceToDevice, 0));
    raise_flag<<<1, 1, 0, second>>>(cells);
    CHECK(cudaMemcpy(&seen, cells + 1, sizeof seen, cudaMemcpyDeviceToHost));
    printf("%d\n", seen);
}
