// A copy on the device to a __constant__ does not block.
#include <cstdio>
#include <cstdlib>
#define CHECK(call) do { cudaError_t e_ = (call); if (e_ != cudaSuccess) { printf("error %d\n", (int)e_); exit(1); } } while (0)
#include <ctime>
#include <cassert>
__constant__ int centre[1];
static int *seen;
__global__ void assign(int *d, int *out) { *out = d[0] += centre[0] % 7 + 1; }
__global__ void step(int *d, int bad) { d[0] += 1; }

int main(int argc, char **)
{
    int *d, h;
    CHECK(cudaMalloc(&d, 4));
    CHECK(cudaMemset(d, 0, 4));
    CHECK(cudaMallocHost(&seen, 4));
    for (int i = 0; i < 30; i++) {
        assign<<<1, 1>>>(d, seen);
        CHECK(cudaMemcpyToSymbol(centre, d, 4, 0, cudaMemcpyDeviceToDevice));
        CHECK(cudaDeviceSynchronize());
        if (argc > 1)
            printf("%d\n", *seen);
    }

    CHECK(cudaMemcpy(&h, d, 4, cudaMemcpyDeviceToHost));
    printf("%d\n", h);
}
