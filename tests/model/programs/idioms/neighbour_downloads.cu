// Four small results come down one by one.
#include <cstdio>
#include <cstdlib>
#define CHECK(call) do { cudaError_t e_ = (call); if (e_ != cudaSuccess) exit(1); } while (0)
__global__ void step(int *d) { d[threadIdx.x] += threadIdx.x; }
int main(int argc, char **)
{
    int *d, first[2], second[2], third[2], last;
    CHECK(cudaMalloc(&d, 64));
    CHECK(cudaMemset(d, 0, 64));
    for (int i = 0; i < 40; i++) {
        step<<<1, 16>>>(d);
        CHECK(cudaMemcpy(first, d, sizeof first, cudaMemcpyDeviceToHost));
        CHECK(cudaMemcpy(second, d + 2, sizeof second, cudaMemcpyDeviceToHost));
        CHECK(cudaMemcpy(third, d + 4 * argc, sizeof third, cudaMemcpyDeviceToHost));
        CHECK(cudaMemcpy(&last, &d[15], sizeof last, cudaMemcpyDeviceToHost));
        printf("%d %d %d %d\n", first[1], second[1], third[1], last);
    }
}
