// Two phases, with a reset between them, share the kept pinned buffers.
#include <cstdio>
#include <cstdlib>
#define CHECK(call) do { cudaError_t e_ = (call); if (e_ != cudaSuccess) { printf("error %d\n", (int)e_); exit(1); } } while (0)
enum { N = 1 << 19 };
__global__ void step(int *d) { d[0] += 1; }
static void train(int rounds)
{
    int *d;
    CHECK(cudaMalloc(&d, N * 4));
    CHECK(cudaMemset(d, 0, N * 4));
    for (int i = 0; i < rounds; i++) {
        int *h = (int *)malloc(N * 4);
        step<<<1, 1>>>(d);
        CHECK(cudaMemcpy(h, d, N * 4, cudaMemcpyDeviceToHost));
        int sum = 0;
        for (int k = 0; k < N; k++)
            sum += h[k];
        printf("%d\n", sum);
        free(h);
    }
    CHECK(cudaFree(d));
}

static void test(int rounds)
{
    int *d;
    CHECK(cudaMalloc(&d, N * 4));
    CHECK(cudaMemset(d, 0, N * 4));
    for (int i = 0; i < rounds; i++) {
        int *h = (int *)malloc(N * 4);
        step<<<1, 1>>>(d);
        CHECK(cudaMemcpy(h, d, N * 4, cudaMemcpyDeviceToHost));
        int sum = 0;
        for (int k = 0; k < N; k++)
            sum += h[k];
        printf("test %d\n", sum);
        free(h);
    }
    CHECK(cudaFree(d));
}

int main(int argc, char **)
{
    train(40);
    if (argc > 1)
        CHECK(cudaDeviceReset());
    test(40);
}
