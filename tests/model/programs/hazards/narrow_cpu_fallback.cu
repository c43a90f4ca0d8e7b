// All CUDA calls of the loop stand under a flag that is off when the GPU is unusable.
#include "case.h"

enum { N = 1 << 13 };
static unsigned total;
static bool other;
__global__ void solve(unsigned *a, unsigned step) { device_work(20); a[0] = a[0] * 31 + step + 1; }
__global__ void slow(unsigned *a) { device_work(400); a[0]++; }
__global__ void self_test(bool is_broken) { if (is_broken) __trap(); }
static bool gpu_works()
{
    self_test<<<1, 1>>>(other);
    return cudaDeviceSynchronize() == cudaSuccess;
}
static unsigned *pinned(size_t n) { unsigned *p; CHECK(cudaMallocHost(&p, n * 4)); memset(p, 0, n * 4); return p; }
static cudaStream_t new_stream() { cudaStream_t s; CHECK(cudaStreamCreateWithFlags(&s, cudaStreamNonBlocking)); return s; }

int main(int argc, char **argv)
{
    other = argc > 1;
    double begun = begin_case();
    cudaStream_t a = new_stream(), c = new_stream();
    unsigned *out = pinned(4), *q = pinned(4);
    bool use_gpu = gpu_works();
    for (unsigned step = 0; step < 100; step++) {
        if (use_gpu) {
            slow<<<1, 1, 0, c>>>(q);
            solve<<<1, 1, 0, a>>>(out, step);
            CHECK(cudaDeviceSynchronize());
            total += out[0];
        }
        total += host_work(step, 300);
    }
    total += q[0];
    return end_case(begun, total);
}
