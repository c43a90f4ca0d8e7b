// An entry point sets its constants, tidies up, and resets the device.
#include <cstdio>
#include <cstdlib>
#define CHECK(call) do { cudaError_t e_ = (call); if (e_ != cudaSuccess) exit(1); } while (0)
__constant__ int offset[1];
__global__ void step(int *d) { *d = offset[0] * 2; }
static int compute(int value)
{
    int *d = nullptr, result;
    CHECK(cudaMalloc(&d, sizeof(int)));
    CHECK(cudaMemcpyToSymbol(offset, &value, sizeof(int)));
    step<<<1, 1>>>(d);
    CHECK(cudaMemcpy(&result, d, sizeof(int), cudaMemcpyDeviceToHost));
    if (d)
        CHECK(cudaFree(d));
    cudaDeviceReset();
    return result;
}
int main(int argc, char **)
{
    for (int i = 0; i < 6; i++)
        printf("%d\n", compute(i + argc));
}
