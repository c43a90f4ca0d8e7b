// The other instance of the template relies on its reset.
#include "case.h"
__device__ int calls;
__global__ void square(int *d, int value) { *d = value * value; }
__global__ void count(int *d, int value) { *d = value + calls++; }
struct Square { static void launch(int *d, int value) { square<<<1, 1>>>(d, value); } };
struct Count { static void launch(int *d, int value) { count<<<1, 1>>>(d, value); } };
template <class Job> static int compute(int value)
{
    int *d, result;
    CHECK(cudaMalloc(&d, sizeof(int)));
    Job::launch(d, value);
    CHECK(cudaMemcpy(&result, d, sizeof(int), cudaMemcpyDeviceToHost));
    CHECK(cudaFree(d));
    cudaDeviceReset();
    return result;
}
int main(int argc, char **)
{
    for (int i = 0; argc > 1 && i < 3; i++)
        printf("%d\n", compute<Count>(i));
    for (int i = 0; i < 6; i++)
        printf("%d\n", compute<Square>(i));
}
