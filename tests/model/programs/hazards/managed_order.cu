// The assignment reads its right side first.
#include <cstdio>
#include <cstdlib>
#define CHECK(call) do { cudaError_t e_ = (call); if (e_ != cudaSuccess) { printf("error %d\n", (int)e_); exit(1); } } while (0)
__global__ void add(int *sum, int amount) { *sum += amount; }
struct Sum { int v[2]; };
static int measure(int amount, bool other)
{
    Sum *sum;
    CHECK(cudaMallocManaged(&sum, sizeof *sum));
    sum->v[0] = 1;
    sum->v[1] = 2;
    int at = 0;
    if (other)
        sum->v[at++] = at;
    add<<<1, 1>>>(sum->v, amount);
    CHECK(cudaDeviceSynchronize());
    int result = sum->v[0] * 10 + sum->v[1];
    CHECK(cudaFree(sum));
    return result;
}
int main(int argc, char **)
{
    for (int i = 0; i < 12; i++)
        printf("%d\n", measure(i * argc, argc > 1));
}
