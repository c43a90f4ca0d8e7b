// An image takes pitched memory, and a macro frees it.
#include <cstdio>
#include <cstdlib>
#define CHECK(call) do { cudaError_t e_ = (call); if (e_ != cudaSuccess) exit(1); } while (0)
#define RELEASE(pointer) do { if (pointer) cudaFree(pointer); (pointer) = nullptr; } while (0)
__global__ void mark(char *rows, size_t pitch, int *out) { rows[pitch] = 3; *out += rows[pitch] + (int)pitch; }
struct Image {
    Image(int width) { CHECK(cudaMallocPitch(&rows, &pitch, width, 2)); }
    ~Image() { RELEASE(rows); }
    char *rows = nullptr;
    size_t pitch = 0;
};
static void filter(int width, int *out)
{
    Image scratch(width);
    mark<<<1, 1>>>(scratch.rows, scratch.pitch, out);
}
int main(int argc, char **)
{
    int *out, result;
    CHECK(cudaMalloc(&out, sizeof(int)));
    CHECK(cudaMemset(out, 0, sizeof(int)));
    for (int i = 0; i < 12; i++)
        filter(argc * 100 * i + 1, out);
    CHECK(cudaMemcpy(&result, out, sizeof(int), cudaMemcpyDeviceToHost));
    printf("%d\n", result);
}
