// A second pass has another stride, while the size of a piece stays.
#include "case.h"
__global__ void add(unsigned *sum, const unsigned *from) { *sum = *sum * 31 + from[0] + from[5]; }
static unsigned *on_device(size_t n) { unsigned *d; CHECK(cudaMalloc(&d, n * 4)); CHECK(cudaMemset(d, 0, n * 4)); return d; }
static unsigned fetch(const unsigned *d) { unsigned v; CHECK(cudaMemcpy(&v, d, 4, cudaMemcpyDeviceToHost)); return v; }
static unsigned h[8192];
int main(int argc, char **)
{
    unsigned *d = on_device(8192), *sum = on_device(1);
    int stride = 4, passes = 0;
    const size_t row_bytes = stride * sizeof(unsigned);
again:
    fill(h, 8192, ++passes);
    for (int row = 0; row < 250; row++)
        CHECK(cudaMemcpy(d + row * stride, h + row * stride, row_bytes, cudaMemcpyHostToDevice));
    add<<<1, 1>>>(sum, d);
    if (passes < argc) {
        stride *= 2;
        goto again;
    }
    printf("%u\n", fetch(sum));
}
