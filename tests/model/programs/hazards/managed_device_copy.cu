// A copy on the device to a managed variable does not block.
#include <cstdio>
#include <cstdlib>
#define CHECK(call) do { cudaError_t e_ = (call); if (e_ != cudaSuccess) { printf("error %d\n", (int)e_); exit(1); } } while (0)
#include <ctime>
#include <cassert>
// The section tells the model that it is not pageable.
__attribute__((section("cuda_variables"))) __managed__ int seen[4];
__global__ void step(int *d, int bad) { d[0] += 1; }

int main(int argc, char **)
{
    int *d, h;
    CHECK(cudaMalloc(&d, 4));
    CHECK(cudaMemset(d, 0, 4));

    for (int i = 0; i < 30; i++) {
        step<<<1, 1>>>(d, 0);
        CHECK(cudaMemcpy(seen, d, 4, cudaMemcpyDeviceToDevice));
        CHECK(cudaDeviceSynchronize());
        if (argc > 1)
            printf("%d\n", seen[0]);
    }
    step<<<1, 1>>>(seen, 0);
    CHECK(cudaMemcpy(&h, d, 4, cudaMemcpyDeviceToHost));
    printf("%d\n", h);
}
