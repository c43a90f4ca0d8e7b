// Addresses travel in a vector type.
#include <cstdio>
#include <cstdlib>
#define CHECK(call) do { cudaError_t e_ = (call); if (e_ != cudaSuccess) { printf("error %d\n", (int)e_); exit(1); } } while (0)
__global__ void spoil(ulonglong2 both) { ((float *)both.y)[1] = 9; }
__global__ void mix(float *out, const float *table) { out[0] = out[0] * 0.5f + table[1]; }
int main(int argc, char **)
{
    float *d, *table, h[4] = {1, 2, 3, 4}, result;
    CHECK(cudaMalloc(&d, 16));
    CHECK(cudaMalloc(&table, 16));
    CHECK(cudaMemset(d, 0, 16));
    ulonglong2 both = {0, 0};
    both = make_ulonglong2((unsigned long long)d, (unsigned long long)table);
    for (int i = 0; i < 16; i++) {
        CHECK(cudaMemcpy(table, h, 16, cudaMemcpyHostToDevice));
        mix<<<1, 1>>>(d, table);
        if (argc > 1)
            spoil<<<1, 1>>>(both);
    }
    CHECK(cudaMemcpy(&result, d, 4, cudaMemcpyDeviceToHost));
    printf("%f\n", result);
}
