// An empty optional gives the default stream.
#include "case.h"
#include <optional>

enum { N = 1 << 13 };
static unsigned total;
static bool other;
__global__ void solve(unsigned *a, unsigned step) { device_work(20); a[0] = a[0] * 31 + step + 1; }
static unsigned *pinned(size_t n) { unsigned *p; CHECK(cudaMallocHost(&p, n * 4)); memset(p, 0, n * 4); return p; }


int main(int argc, char **argv)
{
    other = argc > 1;
    double begun = begin_case();
    cudaStream_t s;
    CHECK(cudaStreamCreateWithFlags(&s, cudaStreamNonBlocking));
    std::optional<cudaStream_t> chosen;
    if (!other) chosen = s;
    cudaStream_t waited = chosen.value_or(nullptr);
    unsigned *x = pinned(4), *y = pinned(4);
    for (unsigned step = 0; step < 100; step++) {
        solve<<<1, 1, 0, s>>>(x, step);
        CHECK(cudaDeviceSynchronize());
        total += host_work(step, 50);
        CHECK(cudaStreamSynchronize(waited));
        total += x[0];
    }
    CHECK(cudaDeviceSynchronize());
    return end_case(begun, total);
}
