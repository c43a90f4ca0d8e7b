// The helper that waits also raises a kernel's limit of shared memory.
#include "case.h"

enum { N = 1 << 13 };
static unsigned *d, *out, total;
static bool other;
static unsigned *on_device(size_t n) { unsigned *d; CHECK(cudaMalloc(&d, n * 4)); CHECK(cudaMemset(d, 0, n * 4)); return d; }
static unsigned *pinned(size_t n) { unsigned *p; CHECK(cudaMallocHost(&p, n * 4)); memset(p, 0, n * 4); return p; }
static unsigned fetch(const unsigned *from) { unsigned v; CHECK(cudaMemcpy(&v, from, sizeof v, cudaMemcpyDeviceToHost)); return v; }
__global__ void solve(unsigned *a, unsigned *o, unsigned step) { device_work(400); a[0] = a[0] * 31 + step + 1; o[0] = a[0] % 7; }

#pragma weak cudaFuncSetAttribute
static void prepare(int shared_bytes)
{
    CHECK(cudaDeviceSynchronize());
    if (shared_bytes > 48 << 10)
        CHECK(cudaFuncSetAttribute((const void *)solve, cudaFuncAttributeMaxDynamicSharedMemorySize, shared_bytes));
}

int main(int argc, char **argv)
{
    other = argc > 1;
    double begun = begin_case();
    d = on_device(N);
    out = pinned(16);
    const int shared_bytes = argc > 2 ? 64 << 10 : 0;
    for (unsigned step = 0; step < 60; step++) {
        prepare(shared_bytes);
        total += host_work(step, 200);
        solve<<<1, 1, shared_bytes>>>(d, out, step);
    }
    prepare(0);
    total += out[0];
    total += fetch(d);
    return end_case(begun, total);
}
