// A condition tests a flag and then assigns it, and its branch changes the source.
#include "case.h"

enum { N = 1 << 13 };
static unsigned *d, *out, total;
static bool other;
static unsigned *on_device(size_t n) { unsigned *d; CHECK(cudaMalloc(&d, n * 4)); CHECK(cudaMemset(d, 0, n * 4)); return d; }
static unsigned *pinned(size_t n) { unsigned *p; CHECK(cudaMallocHost(&p, n * 4)); memset(p, 0, n * 4); return p; }
static unsigned fetch(const unsigned *from) { unsigned v; CHECK(cudaMemcpy(&v, from, sizeof v, cudaMemcpyDeviceToHost)); return v; }
static unsigned h[N], *table;
__global__ void add(const unsigned *in, unsigned *sum) { *sum = *sum * 31 + in[0] + in[1] * 3; }
static bool is_below(unsigned step, unsigned limit)
{
    if (step < limit) return true;
    return false;
}
static void use_table()
{
    CHECK(cudaMemcpy(table, h, sizeof h, cudaMemcpyHostToDevice));
    add<<<1, 1>>>(table, d);
}

int main(int argc, char **argv)
{
    other = argc > 1;
    double begun = begin_case();
    d = on_device(N);
    out = pinned(16);
    fill(h, N, 3);
    table = on_device(N);
    unsigned soft = other ? 20 : 1000, hard = 1000;
    for (unsigned step = 0; step < 60; step++) {
        use_table();
        bool ok = is_below(step, hard);
        if (ok && !(ok = is_below(step, soft)))
            h[0] += step;
        total += ok;
    }
    total += fetch(d);
    return end_case(begun, total);
}
