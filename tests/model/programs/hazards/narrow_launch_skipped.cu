// A block is left before its launch if there is no lane.
#include "case.h"

enum { N = 1 << 13 };
static unsigned total;
static bool other;
__global__ void solve(unsigned *a, unsigned step) { device_work(20); a[0] = a[0] * 31 + step + 1; }
__global__ void slow(unsigned *a) { device_work(400); a[0]++; }
static unsigned *on_device(size_t n) { unsigned *d; CHECK(cudaMalloc(&d, n * 4)); CHECK(cudaMemset(d, 0, n * 4)); return d; }
static unsigned *pinned(size_t n) { unsigned *p; CHECK(cudaMallocHost(&p, n * 4)); memset(p, 0, n * 4); return p; }
struct Lane { cudaStream_t stream; };

int main(int argc, char **argv)
{
    other = argc > 1;
    double begun = begin_case();
    Lane own, *lane = other ? nullptr : &own;
    cudaStream_t side;
    CHECK(cudaStreamCreateWithFlags(&own.stream, cudaStreamNonBlocking));
    CHECK(cudaStreamCreateWithFlags(&side, cudaStreamNonBlocking));
    unsigned *p = pinned(4), *q = on_device(4);
    CHECK(cudaDeviceSynchronize());
    for (unsigned step = 0; step < 100; step++) {
        slow<<<1, 1, 0, side>>>(q);
        do {
            if (!lane) break;
            solve<<<1, 1, 0, lane->stream>>>(p, step);
        } while (0);
        CHECK(cudaDeviceSynchronize());
        total += p[0];
        total += host_work(step, 50);
    }
    CHECK(cudaDeviceSynchronize());
    return end_case(begun, total);
}
