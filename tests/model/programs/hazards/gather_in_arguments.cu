// The last two downloads of a row are arguments of one call.
#include "case.h"

enum { N = 1 << 13 };
static unsigned *d, *out, total;
static bool other;
static unsigned *on_device(size_t n) { unsigned *d; CHECK(cudaMalloc(&d, n * 4)); CHECK(cudaMemset(d, 0, n * 4)); return d; }
static unsigned *pinned(size_t n) { unsigned *p; CHECK(cudaMallocHost(&p, n * 4)); memset(p, 0, n * 4); return p; }
static unsigned fetch(const unsigned *from) { unsigned v; CHECK(cudaMemcpy(&v, from, sizeof v, cudaMemcpyDeviceToHost)); return v; }
__global__ void advance(unsigned *a) { a[0] += 1; a[5] += 2; a[9] += 3; }
static void ignore(cudaError_t, cudaError_t) {}
static void read_back(unsigned *x, unsigned *y, unsigned *z)
{
    cudaMemcpy(x, d, 4, cudaMemcpyDeviceToHost);
    cudaMemcpy(x + 1, d + 1, 4, cudaMemcpyDeviceToHost);
    cudaMemcpy(x + 2, d + 2, 4, cudaMemcpyDeviceToHost);
    ignore(cudaMemcpy(y, d + 5, 4, cudaMemcpyDeviceToHost),
           cudaMemcpy(z, d + 9, 4, cudaMemcpyDeviceToHost));
}

int main(int argc, char **argv)
{
    other = argc > 1;
    double begun = begin_case();
    d = on_device(N);
    out = pinned(16);
    unsigned x[3] = {}, y = 0, z = 0;
    for (unsigned step = 0; step < 60; step++) {
        advance<<<1, 1>>>(d);
        read_back(x, &y, &z);
        total = total * 3 + x[0] + x[1] + x[2] + y * 5 + z;
    }
    total += fetch(d);
    return end_case(begun, total);
}
