// The index of a partial download comes from a kernel whose wait is put off.
#include "case.h"

enum { N = 1 << 13 };
static unsigned *d, *out, total;
static bool other;
static unsigned *on_device(size_t n) { unsigned *d; CHECK(cudaMalloc(&d, n * 4)); CHECK(cudaMemset(d, 0, n * 4)); return d; }
static unsigned *pinned(size_t n) { unsigned *p; CHECK(cudaMallocHost(&p, n * 4)); memset(p, 0, n * 4); return p; }
static unsigned fetch(const unsigned *from) { unsigned v; CHECK(cudaMemcpy(&v, from, sizeof v, cudaMemcpyDeviceToHost)); return v; }
static unsigned h[N];
__global__ void evolve(unsigned *a, unsigned step) { EACH(i, 400) a[i] = a[i] * 31 + step + i; }
__global__ void pick(unsigned *o, unsigned step) { device_work(400); o[0] = step * 37 % 400; }
static bool finish() { return cudaDeviceSynchronize() == cudaSuccess; }

int main(int argc, char **argv)
{
    other = argc > 1;
    double begun = begin_case();
    d = on_device(N);
    out = pinned(16);
    const unsigned &best = out[0];
    for (unsigned step = 0; step < 60; step++) {
        evolve<<<1, 1>>>(d, step);
        CHECK(cudaMemcpy(h, d, sizeof h, cudaMemcpyDeviceToHost));
        if (step % 20 == 19) {
            total += h[0];
        }
        pick<<<1, 1>>>(out, step);
        if (!finish()) exit(1);
        total += host_work(step, 200);
        if (other) {
            total = total * 3 + h[best];
        }
    }
    total += fetch(d);
    return end_case(begun, total);
}
