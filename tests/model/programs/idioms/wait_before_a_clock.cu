// A wrapper's wait, which one caller needs for its timing.
#include <cstdio>
#include <cstdlib>
#define CHECK(call) do { cudaError_t e_ = (call); if (e_ != cudaSuccess) exit(1); } while (0)
#include <ctime>
__global__ void step(float *d) { d[threadIdx.x] += 1; }
static bool finish() { return cudaDeviceSynchronize() == cudaSuccess; }
int main(int argc, char **)
{
    float *d, h[4];
    CHECK(cudaMalloc(&d, 16));
    CHECK(cudaMemset(d, 0, 16));
    for (int i = 0; i < 16; i++) {
        step<<<1, 4>>>(d);
        if (!finish())
            return 1;
        if (argc > 1 && i == 3)
            fprintf(stderr, "%ld\n", clock());
    }
    fprintf(stderr, "%ld\n", clock());
    CHECK(cudaMemcpy(h, d, 16, cudaMemcpyDeviceToHost));
    printf("%f\n", h[0]);
}
