// Each round waits for its own stream, and downloads in it what the round before made in the other.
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
    cudaStream_t a, b;
    CHECK(cudaStreamCreateWithFlags(&a, cudaStreamNonBlocking));
    CHECK(cudaStreamCreateWithFlags(&b, cudaStreamNonBlocking));
    unsigned *x = pinned(4), *y = pinned(4);
    unsigned *d = on_device(4);
    CHECK(cudaDeviceSynchronize());
    for (unsigned step = 0; step < 100; step++) {
        solve<<<1, 1, 0, a>>>(d, step);
        cudaStream_t s = a;
        for (int phase = 0; phase < 2; phase++) {
            if (other && phase == 1) s = b;
            CHECK(cudaStreamSynchronize(s));
            total += host_work(step, 50);
        }
        CHECK(cudaMemcpyAsync(x, d, 4, cudaMemcpyDeviceToHost, s));
        CHECK(cudaStreamSynchronize(s));
        total += x[0];
    }
    CHECK(cudaDeviceSynchronize());
    return end_case(begun, total);
}
