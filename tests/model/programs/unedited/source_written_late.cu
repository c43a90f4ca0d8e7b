// A pinned address gets into an upload's source after the call. On a GPU, the kernel before the upload would wait
// for the other stream's. Here the late schedule holds it up.
#include "kernels.cuh"

__global__ void write_through(int **place, int value)
{
    if (*place)
        **place = value;
}

int main()
{
    const char *schedule = getenv("CUDA_MODEL_SCHEDULE");
    int *cells, *result, **source, **place;
    cudaStream_t first, second;
    CHECK(cudaStreamCreateWithFlags(&first, cudaStreamNonBlocking));
    CHECK(cudaStreamCreateWithFlags(&second, cudaStreamNonBlocking));
    CHECK(cudaMalloc(&cells, 2 * sizeof *cells));
    CHECK(cudaMalloc(&place, sizeof *place));
    CHECK(cudaMallocHost(&source, sizeof *source));
    CHECK(cudaMallocHost(&result, sizeof *result));
    *source = schedule && strcmp(schedule, "late") == 0 ? NULL : result;
    bump<<<1, 1, 0, first>>>(cells);
    CHECK(cudaMemcpyAsync(place, source, sizeof *source, cudaMemcpyHostToDevice, first));
    *source = result;
    bump<<<1, 1, 0, second>>>(cells + 1);
    CHECK(cudaDeviceSynchronize());
    for (int step = 0; step < 10; step++) {
        write_through<<<1, 1, 0, first>>>(place, step);
        CHECK(cudaStreamSynchronize(first));
        printf("%d\n", *result);
    }
}
