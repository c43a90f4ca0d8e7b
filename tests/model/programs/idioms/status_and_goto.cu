// Each call's status goes through a variable to a label, and the same table is uploaded into a new buffer.
#include <cstdio>
#include <cstdlib>
#define CHECK(call) do { cudaError_t e_ = (call); if (e_ != cudaSuccess) exit(1); } while (0)
__global__ void sum(const int *table, int *out, int level) { *out = table[level] + table[4095]; }
static cudaError_t look_up(const int *table, int level, int *result)
{
    int *d_table = 0, *d_result = 0;
    cudaError_t status = cudaMalloc((void **)&d_table, 1 << 16);
    if (status != cudaSuccess)
        goto done;
    status = cudaMalloc((void **)&d_result, sizeof(int));
    if (status != cudaSuccess)
        goto done;
    status = cudaMemcpy(d_table, table, 1 << 16, cudaMemcpyHostToDevice);
    if (status != cudaSuccess)
        goto done;
    sum<<<1, 1>>>(d_table, d_result, level);
    status = cudaDeviceSynchronize();
    if (status != cudaSuccess)
        goto done;
    status = cudaMemcpy(result, d_result, sizeof(int), cudaMemcpyDeviceToHost);
done:
    cudaFree(d_table);
    cudaFree(d_result);
    return status;
}
int main(int argc, char **)
{
    int *tables = new int[2 << 14], result;
    for (int i = 0; i < 2 << 14; i++)
        tables[i] = i * 7;
    for (int level = 0; level < 12; level++) {
        CHECK(look_up(tables + (argc > 1 && level > 5 ? 1 << 14 : 0), level, &result));
        printf("%d\n", result);
    }
}
