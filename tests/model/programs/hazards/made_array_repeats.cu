// make_unique runs the constructor once for each item.
#include "case.h"
#include <memory>

enum { N = 1 << 13 };
static unsigned *d, *out, total;
static bool other;
static unsigned *on_device(size_t n) { unsigned *d; CHECK(cudaMalloc(&d, n * 4)); CHECK(cudaMemset(d, 0, n * 4)); return d; }
static unsigned *pinned(size_t n) { unsigned *p; CHECK(cudaMallocHost(&p, n * 4)); memset(p, 0, n * 4); return p; }
static unsigned fetch(const unsigned *from) { unsigned v; CHECK(cudaMemcpy(&v, from, sizeof v, cudaMemcpyDeviceToHost)); return v; }
__global__ void solve(unsigned *a, unsigned *o, unsigned step) { device_work(400); a[0] = a[0] * 31 + step + 1; o[0] = a[0] % 7; }

static unsigned count;
struct Stage {
    unsigned before;
    Stage() : before(other ? out[0] : 0)
    {
        solve<<<1, 1>>>(d, out, count++);
        CHECK(cudaDeviceSynchronize());
        total += host_work(count, 200);
    }
};

int main(int argc, char **argv)
{
    other = argc > 1;
    double begun = begin_case();
    d = on_device(N);
    out = pinned(16);
    auto stages = std::make_unique<Stage[]>(60);
    total += fetch(d);
    for (unsigned step = 0; step < 60; step++) {
        total = total * 3 + stages[step].before;
    }
    total += fetch(d);
    return end_case(begun, total);
}
