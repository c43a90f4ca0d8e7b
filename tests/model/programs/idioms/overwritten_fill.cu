// Each round clears a buffer, and then uploads all of it.
#include <cstdio>
#include <cstdlib>
#define CHECK(call) do { if ((call) != cudaSuccess) exit(1); } while (0)
enum { N = 1 << 20 };
static int values[N];
__global__ void add(const int *in, int *sum) { *sum += in[0] + in[N - 1]; }
int main(int argc, char **)
{
    int *in, *sum, result;
    size_t bytes = sizeof values;
    CHECK(cudaMalloc(&in, bytes));
    CHECK(cudaMalloc(&sum, 4));
    CHECK(cudaMemset(sum, 0, 4));
    for (int i = 0; i < 200; i++) {
        values[0] = i * argc;
        CHECK(cudaMemset(in, 0, bytes)); // must change
        CHECK(cudaMemcpy(in, values, bytes, cudaMemcpyHostToDevice));
        add<<<1, 1>>>(in, sum);
    }
    CHECK(cudaMemcpy(&result, sum, 4, cudaMemcpyDeviceToHost));
    printf("%d\n", result);
}
