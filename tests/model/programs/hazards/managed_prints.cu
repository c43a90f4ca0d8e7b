// A kernel prints, and so does the host.
#include <cstdio>
#include <cstdlib>
#define CHECK(call) do { cudaError_t e_ = (call); if (e_ != cudaSuccess) { printf("error %d\n", (int)e_); exit(1); } } while (0)
__global__ void add(int *sum, int amount) { *sum += amount; }
__global__ void say(int n) { printf("kernel %d\n", n); }
static int measure(int amount, bool other)
{
    int *sum;
    CHECK(cudaMallocManaged(&sum, sizeof *sum));
    if (other)
        say<<<1, 1>>>(amount);
    *sum = 1;
    printf("host\n");
    add<<<1, 1>>>(sum, amount);
    CHECK(cudaDeviceSynchronize());
    int result = *sum;
    CHECK(cudaFree(sum));
    return result;
}
int main(int argc, char **)
{
    for (int i = 0; i < 12; i++)
        printf("%d\n", measure(i * argc, argc > 1));
}
