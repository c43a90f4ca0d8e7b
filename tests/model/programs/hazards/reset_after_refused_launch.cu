// A block size that is refused skips the free, and the reset cleans up.
#include "case.h"
__global__ void square(int *d, int value) { *d = value * value; }
static int compute(int value, bool other)
{
    const size_t bytes = other ? 100 << 20 : 4096;
    int result = -1;
    int *d;
    CHECK(cudaMalloc(&d, bytes));
    square<<<1, other && value < 3 ? 2048 : 1>>>(d, value);
    if (cudaGetLastError() == cudaSuccess) {
        CHECK(cudaMemcpy(&result, d, sizeof(int), cudaMemcpyDeviceToHost));
        CHECK(cudaFree(d));
    }
    cudaDeviceReset();
    return result;
}
int main(int argc, char **)
{
    for (int i = 0; i < 6; i++)
        printf("%d\n", compute(i, argc > 1));
}
