// One buffer comes from a file without CUDA's headers, and another is allocated in every call.
#include <cstdio>
#include <cstdlib>
#define CHECK(call) do { if ((call) != cudaSuccess) exit(1); } while (0)
int *table_new(size_t count);
enum { N = 1 << 18 };
__global__ void step(int *values) { values[1] = values[0] * 2; }
static int fetch_sum(const int *values)
{
    int *copy = (int *)malloc(N * sizeof(int)), sum = 0;
    CHECK(cudaMemcpy(copy, values, N * sizeof(int), cudaMemcpyDeviceToHost));
    for (int i = 0; i < N; i++)
        sum += copy[i];
    free(copy); // must change
    return sum;
}
int main(int argc, char **)
{
    int *table = table_new(N), *values;
    CHECK(cudaMalloc(&values, N * sizeof(int)));
    for (int round = 0; round < 60; round++) {
        table[0] = round * argc;
        CHECK(cudaMemcpy(values, table, N * sizeof(int), cudaMemcpyHostToDevice));
        step<<<1, 1>>>(values);
        printf("%d\n", fetch_sum(values));
    }
}
