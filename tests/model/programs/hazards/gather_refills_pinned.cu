// The first download is the wait before the pinned input is filled again.
#include <cstdio>
#include <cstdlib>
#define CHECK(call) do { cudaError_t e_ = (call); if (e_ != cudaSuccess) { printf("error %d\n", (int)e_); exit(1); } } while (0)
__global__ void step(int *d, const int *in) { for (int i = 0; i < 16; i++) d[i] += i * *in; }
int main(int argc, char **)
{
    int *d, *in, *staged, first[2], second[2], last;
    CHECK(cudaMalloc(&d, 64));
    CHECK(cudaMalloc(&in, 4));
    CHECK(cudaMallocHost(&staged, 4));
    *staged = 1;
    CHECK(cudaMemset(d, 0, 64));
    for (int i = 0; i < 40; i++) {
        CHECK(cudaMemcpyAsync(in, staged, 4, cudaMemcpyHostToDevice));
        step<<<1, 1>>>(d, in);
        CHECK(cudaMemcpy(first, d, sizeof first, cudaMemcpyDeviceToHost));
        if (argc > 1)
            *staged = i;
        CHECK(cudaMemcpy(second, d + 2, sizeof second, cudaMemcpyDeviceToHost));
        CHECK(cudaMemcpy(&last, &d[15], sizeof last, cudaMemcpyDeviceToHost));
        printf("%d %d %d\n", first[1], second[1], last);
    }
}
