// A scope guard is given cudaDeviceReset itself, and ends each case, which makes a row of downloads.
#include "case.h"
struct AtEnd {
    cudaError_t (*action)();
    ~AtEnd() { if (action) action(); }
};
__global__ void step(int *d) { d[threadIdx.x] += threadIdx.x + 1; }
static void run_case(bool isolated)
{
    AtEnd tidy{isolated ? cudaDeviceReset : nullptr};
    int *d, first, second, third;
    CHECK(cudaMalloc(&d, 64));
    CHECK(cudaMemset(d, 0, 64));
    for (int i = 0; i < 100; i++) {
        step<<<1, 16>>>(d);
        CHECK(cudaMemcpy(&first, d, 4, cudaMemcpyDeviceToHost));
        CHECK(cudaMemcpy(&second, d + 1, 4, cudaMemcpyDeviceToHost));
        CHECK(cudaMemcpy(&third, d + 2, 4, cudaMemcpyDeviceToHost));
        printf("%d %d %d\n", first, second, third);
    }
    CHECK(cudaFree(d));
}
int main(int argc, char **)
{
    for (int i = 0; i < argc; i++)
        run_case(argc > 1);
}
