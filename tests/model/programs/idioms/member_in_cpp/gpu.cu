#include <cstdio>
#include <cstdlib>
#define CHECK(call) do { cudaError_t e_ = (call); if (e_ != cudaSuccess) { printf("error %d\n", (int)e_); exit(1); } } while (0)
static int *pixels;
__global__ void draw(int *pixels, int frame) { pixels[0] = frame; }
void gpu_start(int count) { CHECK(cudaMalloc(&pixels, count * sizeof(int))); CHECK(cudaMemset(pixels, 0, count * sizeof(int))); }
void gpu_draw(int *image, int count, int frame)
{
    draw<<<1, 1>>>(pixels, frame);
    CHECK(cudaMemcpy(image, pixels, count * sizeof(int), cudaMemcpyDeviceToHost));
}
