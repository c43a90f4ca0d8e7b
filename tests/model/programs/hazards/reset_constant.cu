// The reset gives a __constant__ its default again.
#include <cstdio>
#include <cstdlib>
#define CHECK(call) do { cudaError_t e_ = (call); if (e_ != cudaSuccess) { printf("error %d\n", (int)e_); exit(1); } } while (0)
__constant__ int scale[1] = {1};
__global__ void step(int *d) { *d = scale[0] * 2; }
static int compute(int custom)
{
    int *d = nullptr, result;
    CHECK(cudaMalloc(&d, sizeof(int)));
    if (custom)
        CHECK(cudaMemcpyToSymbol(scale, &custom, sizeof(int)));
    step<<<1, 1>>>(d);
    CHECK(cudaMemcpy(&result, d, sizeof(int), cudaMemcpyDeviceToHost));
    CHECK(cudaFree(d));
    cudaDeviceReset();
    return result;
}
int main(int argc, char **)
{
    for (int i = 0; i < 6; i++)
        printf("%d\n", compute(argc > 1 && i == 2 ? 7 : 0));
}
