// The step falls back to the host and returns early when the GPU is unusable.
#include "case.h"

enum { N = 1 << 13 };
static unsigned total;
static bool other;
__global__ void solve(unsigned *a, unsigned step) { device_work(20); a[0] = a[0] * 31 + step + 1; }
__global__ void self_test(bool is_broken) { if (is_broken) __trap(); }
static bool gpu_works()
{
    self_test<<<1, 1>>>(other);
    return cudaDeviceSynchronize() == cudaSuccess;
}
static unsigned *pinned(size_t n) { unsigned *p; CHECK(cudaMallocHost(&p, n * 4)); memset(p, 0, n * 4); return p; }
static bool use_gpu;
static void advance(unsigned *p, unsigned step) {
    if (!use_gpu) {
        total += host_work(step, 5);
        return;
    }
    solve<<<1, 1>>>(p, step);
    CHECK(cudaDeviceSynchronize());
}

int main(int argc, char **argv)
{
    other = argc > 1;
    double begun = begin_case();
    unsigned *p = pinned(4);
    use_gpu = gpu_works();
    for (unsigned step = 0; step < 100; step++) {
        advance(p, step);
    }
    total += p[0];
    return end_case(begun, total);
}
