// A static staging array is still being uploaded when its function returns.
#include "case.h"

enum { N = 1 << 13 };
static unsigned *d, *out, total;
static bool other;
static unsigned *on_device(size_t n) { unsigned *d; CHECK(cudaMalloc(&d, n * 4)); CHECK(cudaMemset(d, 0, n * 4)); return d; }
static unsigned *pinned(size_t n) { unsigned *p; CHECK(cudaMallocHost(&p, n * 4)); memset(p, 0, n * 4); return p; }
static unsigned fetch(const unsigned *from) { unsigned v; CHECK(cudaMemcpy(&v, from, sizeof v, cudaMemcpyDeviceToHost)); return v; }
enum { BIG = 1 << 18 };
static unsigned *table;
__global__ void add(const unsigned *in, unsigned *sum) { *sum = *sum * 31 + in[0] + in[BIG - 1]; }
static void feed()
{
    static unsigned staging[BIG];
    for (unsigned s = 0; s < 40; s++) {
        fill(staging, BIG, s);
        CHECK(cudaMemcpy(table, staging, sizeof staging, cudaMemcpyHostToDevice));
        add<<<1, 1>>>(table, d);
    }
    if (other) {
        fill(staging, BIG, 99);
        CHECK(cudaMemcpyAsync(table, staging, sizeof staging, cudaMemcpyHostToDevice, 0));
        add<<<1, 1>>>(table, d);
    }
}

int main(int argc, char **argv)
{
    other = argc > 1;
    double begun = begin_case();
    d = on_device(N);
    out = pinned(16);
    table = on_device(BIG);
    feed();
    for (unsigned step = 0; step < 60; step++) {
        total += step;
    }
    total += fetch(d);
    return end_case(begun, total);
}
