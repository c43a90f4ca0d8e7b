// A reference in an aggregate keeps a temporary alive until the end of its block.
#include "case.h"

enum { N = 1 << 13 };
static unsigned *d, *out, total;
static bool other;
static unsigned *on_device(size_t n) { unsigned *d; CHECK(cudaMalloc(&d, n * 4)); CHECK(cudaMemset(d, 0, n * 4)); return d; }
static unsigned *pinned(size_t n) { unsigned *p; CHECK(cudaMallocHost(&p, n * 4)); memset(p, 0, n * 4); return p; }
static unsigned fetch(const unsigned *from) { unsigned v; CHECK(cudaMemcpy(&v, from, sizeof v, cudaMemcpyDeviceToHost)); return v; }
__global__ void solve(unsigned *a, unsigned *o, unsigned step) { device_work(400); a[0] = a[0] * 31 + step + 1; o[0] = a[0] % 7; }

struct Log { const unsigned *from; ~Log() { if (other) total = total * 3 + from[0]; } };
struct Options { const Log &log; int level; };

int main(int argc, char **argv)
{
    other = argc > 1;
    double begun = begin_case();
    d = on_device(N);
    out = pinned(16);
    for (unsigned step = 0; step < 60; step++) {
        total += fetch(d);
        Options options{Log{out}, 1};
        solve<<<1, 1>>>(d, out, step);
        CHECK(cudaDeviceSynchronize());
        total += host_work(step, 200);
        total += options.level;
    }
    total += fetch(d);
    return end_case(begun, total);
}
