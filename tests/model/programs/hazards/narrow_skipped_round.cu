// Rounds take turns between two streams, and with an option only every second one waits, for both.
#include "case.h"

enum { N = 1 << 13 };
static unsigned total;
static bool other;
__global__ void slow(unsigned *a) { device_work(400); a[0]++; }
static unsigned *on_device(size_t n) { unsigned *d; CHECK(cudaMalloc(&d, n * 4)); CHECK(cudaMemset(d, 0, n * 4)); return d; }
static unsigned *pinned(size_t n) { unsigned *p; CHECK(cudaMallocHost(&p, n * 4)); memset(p, 0, n * 4); return p; }
__global__ void put(unsigned *a, unsigned step) { device_work(20); a[step] = step * 7 + 1; }

int main(int argc, char **argv)
{
    other = argc > 1;
    double begun = begin_case();
    cudaStream_t a, b;
    CHECK(cudaStreamCreateWithFlags(&a, cudaStreamNonBlocking));
    CHECK(cudaStreamCreateWithFlags(&b, cudaStreamNonBlocking));
    cudaStream_t c;
    CHECK(cudaStreamCreateWithFlags(&c, cudaStreamNonBlocking));
    unsigned *out = pinned(128), *q = on_device(4);
    CHECK(cudaDeviceSynchronize());
    for (unsigned step = 0; step < 100; step++) {
        cudaStream_t s = step % 2 ? b : a;
        slow<<<1, 1, 0, c>>>(q);
        put<<<1, 1, 0, s>>>(out, step);
        if (other && step % 2 == 0) continue;
        CHECK(cudaDeviceSynchronize());
        total = total * 3 + out[step] + (step ? out[step - 1] : 0);
        total += host_work(step, 50);
    }
    CHECK(cudaDeviceSynchronize());
    return end_case(begun, total);
}
