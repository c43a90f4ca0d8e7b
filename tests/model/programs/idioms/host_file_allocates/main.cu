// The buffer comes from a C file that is built without CUDA's headers.
#include <cstdio>
#include <cstdlib>
#define CHECK(call) do { if ((call) != cudaSuccess) exit(1); } while (0)
extern "C" int *image_new(size_t pixels);
extern "C" void image_free(int *image);
enum { N = 1 << 18 };
__global__ void draw(int *pixels, int frame) { pixels[0] = frame; }
int main(int argc, char **)
{
    int *image = image_new(N), *pixels;
    CHECK(cudaMalloc(&pixels, N * sizeof(int)));
    CHECK(cudaMemset(pixels, 0, N * sizeof(int)));
    for (int frame = 0; frame < 60; frame++) {
        draw<<<1, 1>>>(pixels, frame * argc);
        CHECK(cudaMemcpy(image, pixels, N * sizeof(int), cudaMemcpyDeviceToHost));
        int sum = 0;
        for (int i = 0; i < N; i++)
            sum += image[i];
        printf("%d\n", sum);
    }
    image_free(image);
}
