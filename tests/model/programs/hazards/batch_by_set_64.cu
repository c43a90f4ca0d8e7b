// A batch of pointers goes up by cublasSetVector_64.
#include <cstdio>
#include <cstdlib>
#define CHECK(call) do { cudaError_t e_ = (call); if (e_ != cudaSuccess) { printf("error %d\n", (int)e_); exit(1); } } while (0)
#include <cublas_v2.h>
// The model lacks the function, so the linker is given one that does the same.
extern "C" int stand_in(long n, long size, const void *x, long, void *y, long) { return cudaMemcpy(y, x, n * size, cudaMemcpyHostToDevice); }
asm(".globl cublasSetVector_64\n.set cublasSetVector_64, stand_in");
__global__ void spoil(float **list) { list[0][1] = 9; }
__global__ void mix(float *out, const float *table) { out[0] = out[0] * 0.5f + table[1]; }
int main(int argc, char **)
{
    float *d, *table, h[4] = {1, 2, 3, 4}, result;
    CHECK(cudaMalloc(&d, 16));
    CHECK(cudaMalloc(&table, 16));
    CHECK(cudaMemset(d, 0, 16));
    float **list;
    CHECK(cudaMalloc(&list, 8));
    CHECK(cudaMemset(list, 0, 8));
    cublasSetVector_64(1, 8, &table, 1, list, 1);
    for (int i = 0; i < 16; i++) {
        CHECK(cudaMemcpy(table, h, 16, cudaMemcpyHostToDevice));
        mix<<<1, 1>>>(d, table);
        if (argc > 1)
            spoil<<<1, 1>>>(list);
    }
    CHECK(cudaMemcpy(&result, d, 4, cudaMemcpyDeviceToHost));
    printf("%f\n", result);
}
