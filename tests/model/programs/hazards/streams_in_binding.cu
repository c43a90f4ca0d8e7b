// Two streams are the names of one structured binding.
#include "case.h"
#include <utility>

enum { N = 1 << 13 };
static unsigned *d, *out, total;
static bool other;
static unsigned *on_device(size_t n) { unsigned *d; CHECK(cudaMalloc(&d, n * 4)); CHECK(cudaMemset(d, 0, n * 4)); return d; }
static unsigned *pinned(size_t n) { unsigned *p; CHECK(cudaMallocHost(&p, n * 4)); memset(p, 0, n * 4); return p; }
static unsigned fetch(const unsigned *from) { unsigned v; CHECK(cudaMemcpy(&v, from, sizeof v, cudaMemcpyDeviceToHost)); return v; }
__global__ void solve(unsigned *a, unsigned *o, unsigned step) { device_work(400); a[0] = a[0] * 31 + step + 1; o[0] = a[0] % 7; }

static std::pair<cudaStream_t, cudaStream_t> make_streams()
{
    cudaStream_t a, b;
    CHECK(cudaStreamCreateWithFlags(&a, cudaStreamNonBlocking));
    CHECK(cudaStreamCreateWithFlags(&b, cudaStreamNonBlocking));
    return std::make_pair(a, b);
}

int main(int argc, char **argv)
{
    other = argc > 1;
    double begun = begin_case();
    d = on_device(N);
    out = pinned(16);
    auto [compute, transfer] = make_streams();
    CHECK(cudaDeviceSynchronize());
    for (unsigned step = 0; step < 60; step++) {
        solve<<<1, 1, 0, compute>>>(d, out, step);
        CHECK(cudaDeviceSynchronize());
        total += host_work(step, 200);
        if (other) {
            CHECK(cudaStreamSynchronize(transfer));
            total = total * 3 + out[0];
        }
    }
    CHECK(cudaDeviceSynchronize());
    total += fetch(d);
    return end_case(begun, total);
}
