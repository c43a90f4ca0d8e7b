// A small asynchronous upload does not wait for its stream, so the host can stop the kernel before it.
#include "case.h"

enum { N = 1 << 13 };
static unsigned h[N], total;
static bool other;
__global__ void add(const unsigned *in, unsigned *sum) { *sum = *sum * 31 + in[0] + in[1] * 3 + in[2] * 7; }
static unsigned *on_device(size_t n) { unsigned *d; CHECK(cudaMalloc(&d, n * 4)); CHECK(cudaMemset(d, 0, n * 4)); return d; }
static unsigned *pinned(size_t n) { unsigned *p; CHECK(cudaMallocHost(&p, n * 4)); memset(p, 0, n * 4); return p; }
static unsigned fetch(const unsigned *d) { unsigned v; CHECK(cudaMemcpy(&v, d, 4, cudaMemcpyDeviceToHost)); return v; }
__global__ void serve(volatile unsigned *stop, unsigned *late)
{
    long long end = clock64() + 1900ll * 200;
    while (!*stop && clock64() < end) {
    }
    *late += !*stop;
}

int main(int argc, char **argv)
{
    other = argc > 1;
    double begun = begin_case();
    cudaStream_t s;
    CHECK(cudaStreamCreateWithFlags(&s, cudaStreamNonBlocking));
    unsigned *stop = pinned(1), *d = on_device(N), *d_sum = on_device(1), *d_late = on_device(1);
    fill(h, N, 3);
    CHECK(cudaDeviceSynchronize());
    for (unsigned step = 0; step < 100; step++) {
        if (other && step == 50)
            serve<<<1, 1, 0, s>>>(stop, d_late);
        CHECK(cudaMemcpyAsync(d, h, sizeof h, cudaMemcpyHostToDevice, s));
        if (other && step == 50)
            *(volatile unsigned *)stop = 1;
        add<<<1, 1, 0, s>>>(d, d_sum);
    }
    CHECK(cudaDeviceSynchronize());
    return end_case(begun, fetch(d_sum) + fetch(d_late));
}
