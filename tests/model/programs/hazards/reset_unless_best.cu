// The free is skipped for the buffer that is kept as the best, which the reset frees.
#include "case.h"
__global__ void square(int *d, int value) { *d = value * value; }
static int compute(int value, bool other)
{
    const size_t bytes = other ? 100 << 20 : 4096;
    int result = -1;
    int *d, *best = nullptr;
    CHECK(cudaMalloc(&d, bytes));
    square<<<1, 1>>>(d, value);
    CHECK(cudaMemcpy(&result, d, sizeof(int), cudaMemcpyDeviceToHost));
    if (other)
        best = d;
    if (d != best)
        cudaFree(d);
    cudaDeviceReset();
    return result;
}
int main(int argc, char **)
{
    for (int i = 0; i < 6; i++)
        printf("%d\n", compute(i, argc > 1));
}
