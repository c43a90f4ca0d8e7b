// The other instance of the template runs on the host, in memory from new.
#include "case.h"
__global__ void add(int *sum, int amount) { *sum += amount; }
template <bool on_gpu> static int measure(int amount)
{
    int *sum;
    if constexpr (on_gpu)
        CHECK(cudaMallocManaged(&sum, sizeof *sum));
    else
        sum = new int(0);
    sum[0] = amount / 2;
    if constexpr (on_gpu) {
        add<<<1, 1>>>(sum, amount);
        CHECK(cudaDeviceSynchronize());
    } else {
        *sum += amount;
    }
    int result = *sum;
    if constexpr (on_gpu)
        CHECK(cudaFree(sum));
    else
        delete sum;
    return result;
}
int main(int argc, char **)
{
    for (int i = 0; i < 12; i++)
        printf("%d\n", argc > 1 ? measure<false>(i) : measure<true>(i));
}
