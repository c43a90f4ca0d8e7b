// A function takes one managed number in every call.
#include <cstdio>
#include <cstdlib>
#define CHECK(call) do { cudaError_t e_ = (call); if (e_ != cudaSuccess) exit(1); } while (0)
__global__ void add(int *sum, int amount) { *sum += amount; }
static int measure(int amount)
{
    int *sum;
    CHECK(cudaMallocManaged(&sum, sizeof *sum));
    sum[0] = amount / 2;
    add<<<1, 1>>>(sum, amount);
    CHECK(cudaDeviceSynchronize());
    int result = *sum; // must change
    CHECK(cudaFree(sum));
    return result;
}
int main(int argc, char **)
{
    for (int i = 0; i < 12; i++)
        printf("%d\n", measure(i * argc));
}
