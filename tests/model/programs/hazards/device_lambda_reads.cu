// A lambda in a kernel reads the uploaded number through a reference that it captures.
#include "case.h"

enum { N = 1 << 13 };
static unsigned *d, *out, total;
static bool other;
static unsigned *on_device(size_t n) { unsigned *d; CHECK(cudaMalloc(&d, n * 4)); CHECK(cudaMemset(d, 0, n * 4)); return d; }
static unsigned *pinned(size_t n) { unsigned *p; CHECK(cudaMallocHost(&p, n * 4)); memset(p, 0, n * 4); return p; }
static unsigned fetch(const unsigned *from) { unsigned v; CHECK(cudaMemcpy(&v, from, sizeof v, cudaMemcpyDeviceToHost)); return v; }
static unsigned h[N], *table;
__global__ void plain(unsigned *sum) { *sum = *sum * 31 + 1; }
__global__ void scaled(const unsigned *t, unsigned *sum)
{
    const unsigned &scale = t[0];
    auto weigh = [&](unsigned x) { return x * scale + 1; };
    *sum = weigh(*sum);
}

int main(int argc, char **argv)
{
    other = argc > 1;
    double begun = begin_case();
    d = on_device(N);
    out = pinned(16);
    table = on_device(N);
    for (unsigned step = 0; step < 60; step++) {
        fill(h, N, step + 3);
        CHECK(cudaMemcpy(table, h, sizeof h, cudaMemcpyHostToDevice));
        if (other)
            scaled<<<1, 1>>>(table, d);
        else
            plain<<<1, 1>>>(d);
    }
    total += fetch(d);
    return end_case(begun, total);
}
