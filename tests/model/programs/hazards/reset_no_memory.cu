// When the second buffer does not fit, the host takes over and the reset frees the first.
#include "case.h"
__global__ void square(int *d, int value) { *d = value * value; }
static int compute(int value, bool other)
{
    const size_t bytes = other ? 100 << 20 : 4096;
    int result = -1;
    int *in, *out;
    CHECK(cudaMalloc(&in, bytes));
    if (cudaMalloc(&out, value < 3 ? 2 * bytes : bytes) == cudaSuccess) {
        CHECK(cudaMemset(in, 0, 4));
        square<<<1, 1>>>(out, value);
        CHECK(cudaMemcpy(&result, out, sizeof(int), cudaMemcpyDeviceToHost));
        CHECK(cudaFree(in));
        CHECK(cudaFree(out));
    } else {
        printf("on the host: %s\n", cudaGetErrorString(cudaGetLastError()));
        result = value * value;
    }
    cudaDeviceReset();
    return result;
}
int main(int argc, char **)
{
    for (int i = 0; i < 6; i++)
        printf("%d\n", compute(i, argc > 1));
}
