// The handler of a constructor also gets what its initializers throw.
#include "case.h"

enum { N = 1 << 13 };
static unsigned *d, *out, total;
static bool other;
static unsigned *on_device(size_t n) { unsigned *d; CHECK(cudaMalloc(&d, n * 4)); CHECK(cudaMemset(d, 0, n * 4)); return d; }
static unsigned *pinned(size_t n) { unsigned *p; CHECK(cudaMallocHost(&p, n * 4)); memset(p, 0, n * 4); return p; }
static unsigned fetch(const unsigned *from) { unsigned v; CHECK(cudaMemcpy(&v, from, sizeof v, cudaMemcpyDeviceToHost)); return v; }
__global__ void solve(unsigned *a, unsigned *o, unsigned step) { device_work(400); a[0] = a[0] * 31 + step + 1; o[0] = a[0] % 7; }

static unsigned checked(unsigned step) { if (other && step % 5 == 0) throw 1; return step; }
struct Frame {
    unsigned number;
    explicit Frame(unsigned step)
    try : number(checked(step)) {
    } catch (int) {
        total = total * 3 + out[0];
    }
};

int main(int argc, char **argv)
{
    other = argc > 1;
    double begun = begin_case();
    d = on_device(N);
    out = pinned(16);
    for (unsigned step = 0; step < 60; step++) {
        solve<<<1, 1>>>(d, out, step);
        CHECK(cudaDeviceSynchronize());
        total += host_work(step, 200);
        try {
            Frame frame(step);
            total += frame.number;
        } catch (int) {
        }
    }
    total += fetch(d);
    return end_case(begun, total);
}
