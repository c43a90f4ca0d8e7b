// An absent output makes its unchecked download fail; the others arrive.
#include <cstdio>
#include <cstdlib>
#define CHECK(call) do { cudaError_t e_ = (call); if (e_ != cudaSuccess) { printf("error %d\n", (int)e_); exit(1); } } while (0)
__global__ void step(int *d) { d[threadIdx.x] += threadIdx.x; }
static void fetch(const int *d, const int *extra, int *first, int *second, int *last)
{
    cudaMemcpy(first, d + 1, 4, cudaMemcpyDeviceToHost);
    cudaMemcpy(second, extra, 4, cudaMemcpyDeviceToHost);
    cudaMemcpy(last, d + 15, 4, cudaMemcpyDeviceToHost);
}
int main(int argc, char **)
{
    int *d;
    CHECK(cudaMalloc(&d, 64));
    CHECK(cudaMemset(d, 0, 64));
    for (int i = 0; i < 40; i++) {
        int first = 0, second = 0, last = 0;
        step<<<1, 16>>>(d);
        fetch(d, argc > 1 ? nullptr : d + 5, &first, &second, &last);
        printf("%d %d %d\n", first, second, last);
    }
}
