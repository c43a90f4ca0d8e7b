// A checking wrapper is given cudaMemGetInfo itself, for a test that nothing has leaked.
#include "case.h"
template <class Function, class... Arguments> static void checked(Function function, Arguments... arguments)
{
    CHECK(function(arguments...));
}
__global__ void add(int *sum, int amount) { *sum += amount; }
static int measure(int amount)
{
    int *sum;
    CHECK(cudaMallocManaged(&sum, sizeof *sum));
    *sum = 1;
    add<<<1, 1>>>(sum, amount);
    CHECK(cudaDeviceSynchronize());
    int result = *sum;
    CHECK(cudaFree(sum));
    return result;
}
int main(int argc, char **)
{
    size_t before = 0, after = 0, all;
    if (argc > 1)
        checked(cudaMemGetInfo, &before, &all);
    for (int i = 0; i < 12; i++)
        printf("%d\n", measure(i));
    if (argc > 1)
        checked(cudaMemGetInfo, &after, &all);
    puts(after < before ? "leak" : "clean");
}
