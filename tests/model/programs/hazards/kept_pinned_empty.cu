// A pinned buffer of no bytes is null.
#include <cstdio>
#include <cstdlib>
#define CHECK(call) do { cudaError_t e_ = (call); if (e_ != cudaSuccess) { printf("error %d\n", (int)e_); exit(1); } } while (0)
__global__ void step(int *d) { d[0] += 1; }
static int fetch(int *d, size_t count)
{
    int *h = nullptr, result = -1;
    CHECK(cudaMallocHost(&h, count * sizeof(int)));
    step<<<1, 1>>>(d);
    if (h) {
        CHECK(cudaMemcpy(h, d, count * sizeof(int), cudaMemcpyDeviceToHost));
        result = 0;
        for (size_t i = 0; i < count; i++)
            result += h[i];
    }
    CHECK(cudaFreeHost(h));
    return result;
}
int main(int argc, char **)
{
    int *d;
    CHECK(cudaMalloc(&d, 4096));
    CHECK(cudaMemset(d, 0, 4096));
    for (int i = 0; i < 12; i++)
        printf("%d\n", fetch(d, argc > 1 && i == 6 ? 0 : 1024));
}
