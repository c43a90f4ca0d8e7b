// The first download of a row waits for a fill that was started through a pointer, and the host reads that.
#include "case.h"

__global__ void advance(unsigned *d) { d[threadIdx.x] = d[threadIdx.x] * 31 + 1; }
static cudaError_t (*clear)(void *, int, size_t, cudaStream_t) = cudaMemsetAsync;

int main(int argc, char **)
{
    unsigned *d, *progress, first, second, third, last, total = 0;
    CHECK(cudaMalloc(&d, 16));
    CHECK(cudaMemset(d, 0, 16));
    CHECK(cudaMallocHost(&progress, 4));
    for (int step = 0; step < 200; step++) {
        clear(progress, step, 4, 0);
        advance<<<1, 4>>>(d);
        CHECK(cudaMemcpy(&first, d, 4, cudaMemcpyDeviceToHost));
        if (argc > 1)
            total = total * 3 + *progress;
        CHECK(cudaMemcpy(&second, d + 1, 4, cudaMemcpyDeviceToHost));
        CHECK(cudaMemcpy(&third, d + 2, 4, cudaMemcpyDeviceToHost));
        CHECK(cudaMemcpy(&last, d + 3, 4, cudaMemcpyDeviceToHost));
        total += first + second + third + last;
    }
    printf("%u\n", total);
}
