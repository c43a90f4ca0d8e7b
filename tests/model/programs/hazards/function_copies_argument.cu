// A std::function passes its own copy of the argument, always at one address.
#include "case.h"
#include <functional>

enum { N = 1 << 13 };
static unsigned *d, *out, total;
static bool other;
static unsigned *on_device(size_t n) { unsigned *d; CHECK(cudaMalloc(&d, n * 4)); CHECK(cudaMemset(d, 0, n * 4)); return d; }
static unsigned *pinned(size_t n) { unsigned *p; CHECK(cudaMallocHost(&p, n * 4)); memset(p, 0, n * 4); return p; }
static unsigned fetch(const unsigned *from) { unsigned v; CHECK(cudaMemcpy(&v, from, sizeof v, cudaMemcpyDeviceToHost)); return v; }
struct Preset { unsigned v[N]; };
static Preset presets[2];
static unsigned *table;
__global__ void add(const unsigned *in, unsigned *sum) { *sum = *sum * 31 + in[0] + in[1] * 3; }
static void apply(const Preset &p)
{
    CHECK(cudaMemcpy(table, &p, sizeof p, cudaMemcpyHostToDevice));
    add<<<1, 1>>>(table, d);
}

int main(int argc, char **argv)
{
    other = argc > 1;
    double begun = begin_case();
    d = on_device(N);
    out = pinned(16);
    fill(presets[0].v, N, 3);
    fill(presets[1].v, N, 9);
    table = on_device(N);
    std::function<void(Preset)> on_step = apply;
    for (unsigned step = 0; step < 60; step++) {
        on_step(presets[other ? step % 2 : 0]);
    }
    total += fetch(d);
    return end_case(begun, total);
}
