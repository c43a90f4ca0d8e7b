// The first download is the wait for a count in mapped memory.
#include <cstdio>
#include <cstdlib>
#define CHECK(call) do { cudaError_t e_ = (call); if (e_ != cudaSuccess) { printf("error %d\n", (int)e_); exit(1); } } while (0)
__global__ void step(int *d, int *count, int more) { for (int i = 0; i < 16; i++) d[i] += i; *count = 2 + more; }
int main(int argc, char **)
{
    int *d, *count, first[2], second[2], third[8] = {0}, last;
    CHECK(cudaMalloc(&d, 64));
    CHECK(cudaMallocManaged(&count, 4));
    *count = 2;
    CHECK(cudaMemset(d, 0, 64));
    for (int i = 0; i < 40; i++) {
        step<<<1, 1>>>(d, count, argc > 1 ? i % 3 : 0);
        CHECK(cudaMemcpy(first, d, sizeof first, cudaMemcpyDeviceToHost));
        CHECK(cudaMemcpy(second, d + 2, sizeof second, cudaMemcpyDeviceToHost));
        CHECK(cudaMemcpy(third, d + 4, *count * sizeof(int), cudaMemcpyDeviceToHost));
        CHECK(cudaMemcpy(&last, &d[15], sizeof last, cudaMemcpyDeviceToHost));
        printf("%d %d %d %d\n", first[1], second[1], third[2], last);
    }
}
