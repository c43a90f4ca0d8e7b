// An algorithm converts each item into a temporary, always at one address.
#include "case.h"
#include <algorithm>

enum { N = 1 << 13 };
static unsigned *d, *out, total;
static bool other;
static unsigned *on_device(size_t n) { unsigned *d; CHECK(cudaMalloc(&d, n * 4)); CHECK(cudaMemset(d, 0, n * 4)); return d; }
static unsigned *pinned(size_t n) { unsigned *p; CHECK(cudaMallocHost(&p, n * 4)); memset(p, 0, n * 4); return p; }
static unsigned fetch(const unsigned *from) { unsigned v; CHECK(cudaMemcpy(&v, from, sizeof v, cudaMemcpyDeviceToHost)); return v; }
static unsigned *table;
static int amounts[60];
__global__ void add(const unsigned *in, unsigned *sum) { *sum = *sum * 31 + in[0] + in[1] * 3; }
static void apply(const long &amount)
{
    CHECK(cudaMemcpy(table, &amount, sizeof amount, cudaMemcpyHostToDevice));
    add<<<1, 1>>>(table, d);
}

int main(int argc, char **argv)
{
    other = argc > 1;
    double begun = begin_case();
    d = on_device(N);
    out = pinned(16);
    table = on_device(N);
    for (unsigned step = 0; step < 60; step++) {
        amounts[step] = other ? step : 7;
    }
    std::all_of(amounts, amounts + 60, [](const long &amount) { apply(amount); return true; });
    total += fetch(d);
    return end_case(begun, total);
}
