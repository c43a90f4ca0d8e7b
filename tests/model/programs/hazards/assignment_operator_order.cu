// The right side of an overloaded assignment runs before the left.
#include "case.h"

enum { N = 1 << 13 };
static unsigned *d, *out, total;
static bool other;
static unsigned *on_device(size_t n) { unsigned *d; CHECK(cudaMalloc(&d, n * 4)); CHECK(cudaMemset(d, 0, n * 4)); return d; }
static unsigned *pinned(size_t n) { unsigned *p; CHECK(cudaMallocHost(&p, n * 4)); memset(p, 0, n * 4); return p; }
static unsigned fetch(const unsigned *from) { unsigned v; CHECK(cudaMemcpy(&v, from, sizeof v, cudaMemcpyDeviceToHost)); return v; }
__global__ void solve(unsigned *a, unsigned *o, unsigned step) { device_work(400); a[0] = a[0] * 31 + step + 1; o[0] = a[0] % 7; }

struct Score { unsigned value; Score &operator+=(const Score &more) { value += more.value; return *this; } };
static Score bins[7];
static Score advance(unsigned step)
{
    solve<<<1, 1>>>(d, out, step);
    CHECK(cudaDeviceSynchronize());
    return Score{step};
}

int main(int argc, char **argv)
{
    other = argc > 1;
    double begun = begin_case();
    d = on_device(N);
    out = pinned(16);
    for (unsigned step = 0; step < 60; step++) {
        advance(step);
        total += host_work(step, 200);
    }
    total += fetch(d);
    if (other) bins[out[0]] += advance(99);
    total += fetch(d);
    for (int i = 0; i < 7; i++) total = total * 3 + bins[i].value;
    total += fetch(d);
    return end_case(begun, total);
}
