// A helper waits for its stream, and an event of the second stream may stand for both.
#include "case.h"

enum { N = 1 << 13 };
static unsigned total;
static bool other;
__global__ void solve(unsigned *a, unsigned step) { device_work(20); a[0] = a[0] * 31 + step + 1; }
static unsigned *pinned(size_t n) { unsigned *p; CHECK(cudaMallocHost(&p, n * 4)); memset(p, 0, n * 4); return p; }
static void stage(unsigned *data, unsigned step, cudaStream_t s)
{
    solve<<<1, 1, 0, s>>>(data, step);
    CHECK(cudaStreamSynchronize(s));
}

int main(int argc, char **argv)
{
    other = argc > 1;
    double begun = begin_case();
    cudaStream_t a, b;
    CHECK(cudaStreamCreateWithFlags(&a, cudaStreamNonBlocking));
    CHECK(cudaStreamCreateWithFlags(&b, cudaStreamNonBlocking));
    unsigned *x = pinned(4), *y = pinned(4);
    cudaEvent_t done;
    CHECK(cudaEventCreate(&done));
    for (unsigned step = 0; step < 100; step++) {
        stage(x, step, a);
        stage(y, step, b);
        total += host_work(step, 50);
        CHECK(cudaEventRecord(done, b));
        CHECK(cudaEventSynchronize(done));
        total += y[0];
        if (other) total += x[0];
    }
    CHECK(cudaDeviceSynchronize());
    return end_case(begun, total);
}
