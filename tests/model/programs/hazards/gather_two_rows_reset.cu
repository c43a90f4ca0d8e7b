// Two phases, with a reset between them, share the staging buffer.
#include <cstdio>
#include <cstdlib>
#define CHECK(call) do { cudaError_t e_ = (call); if (e_ != cudaSuccess) { printf("error %d\n", (int)e_); exit(1); } } while (0)
__global__ void step(int *d) { d[threadIdx.x] += threadIdx.x; }
static void train(int rounds)
{
    int *d, first[2], second[2], last;
    CHECK(cudaMalloc(&d, 64));
    CHECK(cudaMemset(d, 0, 64));
    for (int i = 0; i < rounds; i++) {
        step<<<1, 16>>>(d);
        CHECK(cudaMemcpy(first, d, sizeof first, cudaMemcpyDeviceToHost));
        CHECK(cudaMemcpy(second, d + 2, sizeof second, cudaMemcpyDeviceToHost));
        CHECK(cudaMemcpy(&last, &d[15], sizeof last, cudaMemcpyDeviceToHost));
        printf("%d %d %d\n", first[1], second[1], last);
    }
    CHECK(cudaFree(d));
}

static void test(int rounds)
{
    int *d, first[2], second[2], last;
    CHECK(cudaMalloc(&d, 64));
    CHECK(cudaMemset(d, 0, 64));
    for (int i = 0; i < rounds; i++) {
        step<<<1, 16>>>(d);
        CHECK(cudaMemcpy(first, d, sizeof first, cudaMemcpyDeviceToHost));
        CHECK(cudaMemcpy(second, d + 2, sizeof second, cudaMemcpyDeviceToHost));
        CHECK(cudaMemcpy(&last, &d[14], sizeof last, cudaMemcpyDeviceToHost));
        printf("test %d %d %d\n", first[1], second[1], last);
    }
    CHECK(cudaFree(d));
}

int main(int argc, char **)
{
    train(60);
    if (argc > 1)
        CHECK(cudaDeviceReset());
    test(60);
}
