// The reset clears a static variable of a device function.
#include <cstdio>
#include <cstdlib>
#define CHECK(call) do { cudaError_t e_ = (call); if (e_ != cudaSuccess) { printf("error %d\n", (int)e_); exit(1); } } while (0)
// The section tells the model to reset it.
__device__ int add_up(int value) { static int total __attribute__((section("cuda_variables"))) = 0; return total += value; }
__global__ void step(int *d, int value) { *d = add_up(value); }
static int compute(int value, bool other)
{
    int *d = nullptr, result;
    CHECK(cudaMalloc(&d, sizeof(int)));
    step<<<1, 1>>>(d, other ? value : 0);
    CHECK(cudaMemcpy(&result, d, sizeof(int), cudaMemcpyDeviceToHost));
    CHECK(cudaFree(d));
    cudaDeviceReset();
    return result;
}
int main(int argc, char **)
{
    for (int i = 0; i < 6; i++)
        printf("%d\n", compute(i + 1, argc > 1));
}
