// The managed record is packed.
#include <cstdio>
#include <cstdlib>
#define CHECK(call) do { cudaError_t e_ = (call); if (e_ != cudaSuccess) { printf("error %d\n", (int)e_); exit(1); } } while (0)
struct __attribute__((packed)) Sum { char tag; int value; };
__global__ void add(Sum *sum, int amount) { sum->value += amount; }
static int measure(int amount, bool other)
{
    Sum *sum;
    CHECK(cudaMallocManaged(&sum, sizeof *sum));
    sum->value = 1;
    add<<<1, 1>>>(sum, amount);
    CHECK(cudaDeviceSynchronize());
    int result = sum->value;
    CHECK(cudaFree(sum));
    return result;
}
int main(int argc, char **)
{
    for (int i = 0; i < 12; i++)
        printf("%d\n", measure(i * argc, argc > 1));
}
