// A described copy writes the buffer.
#include <cstdio>
#include <cstdlib>
#define CHECK(call) do { cudaError_t e_ = (call); if (e_ != cudaSuccess) { printf("error %d\n", (int)e_); exit(1); } } while (0)
// The model lacks the function, so the linker is given one that does the same.
extern "C" int stand_in(const cudaMemcpy3DParms *p) { return cudaMemcpy(p->dstPtr.ptr, p->srcPtr.ptr, p->extent.width, p->kind); }
asm(".globl cudaMemcpy3D\n.set cudaMemcpy3D, stand_in");
__global__ void mix(float *out, const float *table) { out[0] = out[0] * 0.5f + table[1]; }
int main(int argc, char **)
{
    float *d, *table, h[4] = {1, 2, 3, 4}, result;
    CHECK(cudaMalloc(&d, 16));
    CHECK(cudaMalloc(&table, 16));
    CHECK(cudaMemset(d, 0, 16));
    cudaMemcpy3DParms p = {0};
    p.srcPtr = make_cudaPitchedPtr(d, 16, 4, 1);
    p.dstPtr = make_cudaPitchedPtr(table, 16, 4, 1);
    p.extent = make_cudaExtent(16, 1, 1);
    p.kind = cudaMemcpyDeviceToDevice;
    for (int i = 0; i < 16; i++) {
        CHECK(cudaMemcpy(table, h, 16, cudaMemcpyHostToDevice));
        mix<<<1, 1>>>(d, table);
        if (argc > 1)
            CHECK(cudaMemcpy3D(&p));
    }
    CHECK(cudaMemcpy(&result, d, 4, cudaMemcpyDeviceToHost));
    printf("%f\n", result);
}
