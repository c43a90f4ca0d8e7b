// The job is cleared as a whole before its free, so only the reset frees it.
#include "case.h"
__global__ void square(int *d, int value) { *d = value * value; }
struct Job { int *d; int count; };
static int compute(int value, bool other)
{
    const size_t bytes = other ? 100 << 20 : 4096;
    int result = -1;
    Job job = {};
    CHECK(cudaMalloc(&job.d, bytes));
    square<<<1, 1>>>(job.d, value);
    CHECK(cudaMemcpy(&result, job.d, sizeof(int), cudaMemcpyDeviceToHost));
    if (other)
        job = {};
    CHECK(cudaFree(job.d));
    cudaDeviceReset();
    return result;
}
int main(int argc, char **)
{
    for (int i = 0; i < 6; i++)
        printf("%d\n", compute(i, argc > 1));
}
