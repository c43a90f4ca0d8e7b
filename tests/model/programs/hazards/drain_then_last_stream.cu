// A loop waits for each lane; the last lane is waited for again, and the host may read the first one's result.
#include "case.h"

enum { N = 1 << 13 };
static unsigned total;
static bool other;
__global__ void solve(unsigned *a, unsigned step) { device_work(20); a[0] = a[0] * 31 + step + 1; }
static unsigned *pinned(size_t n) { unsigned *p; CHECK(cudaMallocHost(&p, n * 4)); memset(p, 0, n * 4); return p; }


int main(int argc, char **argv)
{
    other = argc > 1;
    double begun = begin_case();
    cudaStream_t a, b;
    CHECK(cudaStreamCreateWithFlags(&a, cudaStreamNonBlocking));
    CHECK(cudaStreamCreateWithFlags(&b, cudaStreamNonBlocking));
    unsigned *x = pinned(4), *y = pinned(4);
    cudaStream_t lanes[2] = {a, b}, s = a;
    for (unsigned step = 0; step < 100; step++) {
        solve<<<1, 1, 0, a>>>(x, step);
        solve<<<1, 1, 0, b>>>(y, step);
        for (int lane = 0; lane < 2; lane++) {
            s = lanes[lane];
            CHECK(cudaStreamSynchronize(s));
            total += host_work(step, 50);
        }
        CHECK(cudaStreamSynchronize(s));
        if (other) total += x[0];
    }
    CHECK(cudaDeviceSynchronize());
    return end_case(begun, total);
}
