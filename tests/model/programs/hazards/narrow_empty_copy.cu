// The download that orders a blocking stream after the legacy one may be empty.
#include "case.h"

enum { N = 1 << 13 };
static unsigned total;
static bool other;
__global__ void solve(unsigned *a, unsigned step) { device_work(20); a[0] = a[0] * 31 + step + 1; }
static unsigned *on_device(size_t n) { unsigned *d; CHECK(cudaMalloc(&d, n * 4)); CHECK(cudaMemset(d, 0, n * 4)); return d; }
static unsigned *pinned(size_t n) { unsigned *p; CHECK(cudaMallocHost(&p, n * 4)); memset(p, 0, n * 4); return p; }
__global__ void background(unsigned *a) { device_work(4000); a[0]++; }

int main(int argc, char **argv)
{
    other = argc > 1;
    double begun = begin_case();
    cudaStream_t s, side;
    CHECK(cudaStreamCreate(&s));
    CHECK(cudaStreamCreateWithFlags(&side, cudaStreamNonBlocking));
    unsigned *p = pinned(4), *out = pinned(4), *d = on_device(4), *q = on_device(4);
    size_t bytes = other ? 0 : 4;
    CHECK(cudaDeviceSynchronize());
    for (unsigned step = 0; step < 100; step++) {
        if (step % 10 == 0) background<<<1, 1, 0, side>>>(q);
        solve<<<1, 1, 0, s>>>(d, step);
        if (other) solve<<<1, 1>>>(p, step);
        CHECK(cudaMemcpyAsync(out, d, bytes, cudaMemcpyDeviceToHost, s));
        CHECK(cudaDeviceSynchronize());
        total += out[0];
        if (other) total += p[0];
    }
    CHECK(cudaDeviceSynchronize());
    return end_case(begun, total);
}
