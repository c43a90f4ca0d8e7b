// A free under two conditions; the reset makes up for it.
#include <cstdio>
#include <cstdlib>
#define CHECK(call) do { cudaError_t e_ = (call); if (e_ != cudaSuccess) { printf("error %d\n", (int)e_); exit(1); } } while (0)
__global__ void step(int *d, int value) { *d = value; }
static int compute(int value, bool other)
{
    int *d = nullptr, result;
    CHECK(cudaMalloc(&d, 64 << 20));
    step<<<1, 1>>>(d, other ? value : 0);
    CHECK(cudaMemcpy(&result, d, sizeof(int), cudaMemcpyDeviceToHost));
    if (d) {
        if (result == 0)
            CHECK(cudaFree(d));
    }
    cudaDeviceReset();
    return result;
}
int main(int argc, char **)
{
    for (int i = 0; i < 6; i++)
        printf("%d\n", compute(i + 1, argc > 1));
}
