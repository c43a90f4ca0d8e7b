// The unchecked upload of an absent input fails, and leaves the zeros.
#include <cstdio>
#include <cstdlib>
#define CHECK(call) do { cudaError_t e_ = (call); if (e_ != cudaSuccess) { printf("error %d\n", (int)e_); exit(1); } } while (0)
enum { N = 1 << 20 };
static int *values;
__global__ void add(int *in, int *sum) { *sum += in[0] + in[N - 1]; }
int main(int argc, char **)
{
    int *in, *sum, result;
    size_t bytes = N * sizeof(int);
    CHECK(cudaMallocHost(&values, bytes));
    values[N - 1] = 0;
    CHECK(cudaMalloc(&in, bytes));
    CHECK(cudaMalloc(&sum, 4));
    CHECK(cudaMemset(sum, 0, 4));

    for (int i = 0; i < 100; i++) {
        values[0] = i + 1;
        const int *input = argc > 1 && i % 2 ? nullptr : values;
        cudaMemset(in, 0, bytes);
        cudaMemcpy(in, input, bytes, cudaMemcpyHostToDevice);
        add<<<1, 1>>>(in, sum);
    }
    CHECK(cudaMemcpy(&result, sum, 4, cudaMemcpyDeviceToHost));
    printf("%d\n", result);
}
