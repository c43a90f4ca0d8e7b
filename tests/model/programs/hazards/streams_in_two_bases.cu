// Two bases each have their own stream, in the same field.
#include "case.h"

enum { N = 1 << 13 };
static unsigned *d, *out, total;
static bool other;
static unsigned *on_device(size_t n) { unsigned *d; CHECK(cudaMalloc(&d, n * 4)); CHECK(cudaMemset(d, 0, n * 4)); return d; }
static unsigned *pinned(size_t n) { unsigned *p; CHECK(cudaMallocHost(&p, n * 4)); memset(p, 0, n * 4); return p; }
static unsigned fetch(const unsigned *from) { unsigned v; CHECK(cudaMemcpy(&v, from, sizeof v, cudaMemcpyDeviceToHost)); return v; }
__global__ void solve(unsigned *a, unsigned *o, unsigned step) { device_work(400); a[0] = a[0] * 31 + step + 1; o[0] = a[0] % 7; }

struct Lane { cudaStream_t stream; Lane() { CHECK(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking)); } };
struct Compute : Lane {};
struct Transfer : Lane {};
struct Pipeline : Compute, Transfer {};

int main(int argc, char **argv)
{
    other = argc > 1;
    double begun = begin_case();
    d = on_device(N);
    out = pinned(16);
    Pipeline p;
    CHECK(cudaDeviceSynchronize());
    for (unsigned step = 0; step < 60; step++) {
        solve<<<1, 1, 0, p.Compute::stream>>>(d, out, step);
        CHECK(cudaDeviceSynchronize());
        total += host_work(step, 200);
        if (other) {
            CHECK(cudaStreamSynchronize(p.Transfer::stream));
            total = total * 3 + out[0];
        }
    }
    CHECK(cudaDeviceSynchronize());
    total += fetch(d);
    return end_case(begun, total);
}
