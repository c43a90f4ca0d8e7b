// Each round takes a stream from a helper, and waits for that of the round before.
#include "case.h"

enum { N = 1 << 13 };
static unsigned *d, *out, total;
static bool other;
static unsigned *on_device(size_t n) { unsigned *d; CHECK(cudaMalloc(&d, n * 4)); CHECK(cudaMemset(d, 0, n * 4)); return d; }
static unsigned *pinned(size_t n) { unsigned *p; CHECK(cudaMallocHost(&p, n * 4)); memset(p, 0, n * 4); return p; }
static unsigned fetch(const unsigned *from) { unsigned v; CHECK(cudaMemcpy(&v, from, sizeof v, cudaMemcpyDeviceToHost)); return v; }
__global__ void solve(unsigned *a, unsigned *o, unsigned step) { device_work(400); a[0] = a[0] * 31 + step + 1; o[0] = a[0] % 7; }

static cudaStream_t pool[2];
static cudaStream_t stream_for(unsigned step)
{
    cudaStream_t chosen = pool[step % 2];
    return chosen;
}

int main(int argc, char **argv)
{
    other = argc > 1;
    double begun = begin_case();
    d = on_device(N);
    out = pinned(16);
    for (int i = 0; i < 2; i++) CHECK(cudaStreamCreateWithFlags(&pool[i], cudaStreamNonBlocking));
    CHECK(cudaDeviceSynchronize());
    cudaStream_t previous;
    for (unsigned step = 0; step < 60; step++) {
        cudaStream_t current = stream_for(step);
        solve<<<1, 1, 0, current>>>(d, out, step);
        CHECK(cudaDeviceSynchronize());
        total += host_work(step, 200);
        if (other && step > 0)
            CHECK(cudaStreamSynchronize(previous));
        else
            CHECK(cudaStreamSynchronize(current));
        total = total * 3 + out[0];
        previous = current;
    }
    CHECK(cudaDeviceSynchronize());
    total += fetch(d);
    return end_case(begun, total);
}
