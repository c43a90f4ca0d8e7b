// A wait for a blocking stream covers the default stream only if the memset in it is not empty.
#include "case.h"

enum { N = 1 << 13 };
static unsigned total;
static bool other;
__global__ void solve(unsigned *a, unsigned step) { device_work(20); a[0] = a[0] * 31 + step + 1; }
static unsigned *on_device(size_t n) { unsigned *d; CHECK(cudaMalloc(&d, n * 4)); CHECK(cudaMemset(d, 0, n * 4)); return d; }
static unsigned *pinned(size_t n) { unsigned *p; CHECK(cudaMallocHost(&p, n * 4)); memset(p, 0, n * 4); return p; }


int main(int argc, char **argv)
{
    other = argc > 1;
    double begun = begin_case();
    unsigned *x = pinned(4), *y = pinned(4);
    cudaStream_t s;
    CHECK(cudaStreamCreate(&s));
    unsigned *halo = on_device(16);
    size_t halo_bytes = other ? 0 : 64;
    for (unsigned step = 0; step < 100; step++) {
        solve<<<1, 1>>>(x, step);
        CHECK(cudaDeviceSynchronize());
        total += host_work(step, 50);
        CHECK(cudaMemsetAsync(halo, 0, halo_bytes, s));
        CHECK(cudaStreamSynchronize(s));
        total += x[0];
    }
    CHECK(cudaDeviceSynchronize());
    return end_case(begun, total);
}
