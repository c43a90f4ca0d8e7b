// An owner of a stream that was moved from holds the default stream.
#include "case.h"
#include <memory>

enum { N = 1 << 13 };
static unsigned total;
static bool other;
__global__ void solve(unsigned *a, unsigned step) { device_work(20); a[0] = a[0] * 31 + step + 1; }
static unsigned *pinned(size_t n) { unsigned *p; CHECK(cudaMallocHost(&p, n * 4)); memset(p, 0, n * 4); return p; }
struct Destroy { void operator()(cudaStream_t s) const { cudaStreamDestroy(s); } };

int main(int argc, char **argv)
{
    other = argc > 1;
    double begun = begin_case();
    cudaStream_t s;
    CHECK(cudaStreamCreateWithFlags(&s, cudaStreamNonBlocking));
    std::unique_ptr<CUstream_st, Destroy> owner(s), heir;
    if (other) heir = std::move(owner);
    unsigned *x = pinned(4), *y = pinned(4);
    for (unsigned step = 0; step < 100; step++) {
        solve<<<1, 1, 0, s>>>(x, step);
        CHECK(cudaDeviceSynchronize());
        total += host_work(step, 50);
        CHECK(cudaStreamSynchronize(owner.get()));
        total += x[0];
    }
    CHECK(cudaDeviceSynchronize());
    return end_case(begun, total);
}
