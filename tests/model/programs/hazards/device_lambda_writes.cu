// A lambda in a kernel writes through a reference that it captures.
#include "case.h"

enum { N = 1 << 13 };
static unsigned *d, *out, total;
static bool other;
static unsigned *on_device(size_t n) { unsigned *d; CHECK(cudaMalloc(&d, n * 4)); CHECK(cudaMemset(d, 0, n * 4)); return d; }
static unsigned *pinned(size_t n) { unsigned *p; CHECK(cudaMallocHost(&p, n * 4)); memset(p, 0, n * 4); return p; }
static unsigned fetch(const unsigned *from) { unsigned v; CHECK(cudaMemcpy(&v, from, sizeof v, cudaMemcpyDeviceToHost)); return v; }
static unsigned h[N], *table;
__global__ void add(const unsigned *in, unsigned *sum) { *sum = *sum * 31 + in[0] + in[1] * 3; }

__global__ void decay(unsigned *t, bool on)
{
    unsigned &cell = t[0];
    auto scale = [&](unsigned by) { cell = cell * by + 1; };
    if (on) scale(3);
}

int main(int argc, char **argv)
{
    other = argc > 1;
    double begun = begin_case();
    d = on_device(N);
    out = pinned(16);
    fill(h, N, 3);
    table = on_device(N);
    for (unsigned step = 0; step < 60; step++) {
        CHECK(cudaMemcpy(table, h, sizeof h, cudaMemcpyHostToDevice));
        if (other) decay<<<1, 1>>>(table, true);
        add<<<1, 1>>>(table, d);
    }
    total += fetch(d);
    return end_case(begun, total);
}
