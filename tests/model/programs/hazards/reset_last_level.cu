// Each level frees the one before, and with an option the last is left to the reset.
#include "case.h"
__global__ void square(int *d, int value) { *d = value * value; }
static int compute(int value, bool other)
{
    const size_t bytes = other ? 100 << 20 : 4096;
    int result = -1;
    int *current = nullptr;
    for (int level = 0; level < 2; level++) {
        int *next;
        CHECK(cudaMalloc(&next, bytes));
        square<<<1, 1>>>(next, value + level);
        CHECK(cudaFree(current));
        current = next;
    }
    CHECK(cudaMemcpy(&result, current, sizeof(int), cudaMemcpyDeviceToHost));
    if (!other)
        CHECK(cudaFree(current));
    cudaDeviceReset();
    return result;
}
int main(int argc, char **)
{
    for (int i = 0; i < 6; i++)
        printf("%d\n", compute(i, argc > 1));
}
