// A kernel writes one object through its argument, and another through its lambda.
#include "case.h"
#include <vector>

enum { N = 1 << 13 };
static unsigned *d, *out, total;
static bool other;
static unsigned *on_device(size_t n) { unsigned *d; CHECK(cudaMalloc(&d, n * 4)); CHECK(cudaMemset(d, 0, n * 4)); return d; }
static unsigned *pinned(size_t n) { unsigned *p; CHECK(cudaMallocHost(&p, n * 4)); memset(p, 0, n * 4); return p; }
static unsigned fetch(const unsigned *from) { unsigned v; CHECK(cudaMemcpy(&v, from, sizeof v, cudaMemcpyDeviceToHost)); return v; }
struct Vector {
    Vector() : host(N * 4, 5) { CHECK(cudaMalloc(&device, N * 16)); }
    Vector(const Vector &) = delete;
    ~Vector() { cudaFree(device); }
    void upload() { CHECK(cudaMemcpy(device, host.data(), host.size() * 4, cudaMemcpyHostToDevice)); }
    std::vector<unsigned> host;
    unsigned *device = nullptr;
};
__global__ void add(const unsigned *in, unsigned *sum) { *sum = *sum * 31 + in[0] + in[1] * 3; }
template <class F> __global__ void generate(unsigned *to, F f) { to[0] = f(0); }

int main(int argc, char **argv)
{
    other = argc > 1;
    double begun = begin_case();
    d = on_device(N);
    out = pinned(16);
    Vector a, b;
    for (unsigned step = 0; step < 60; step++) {
        Vector &now = step % 2 ? a : b;
        now.upload();
        add<<<1, 1>>>(now.device, d);
        if (other) {
            unsigned *counts = b.device;
            auto draw = [=] __device__(int i) { return counts[i]++; };
            using Draw = decltype(draw);
            generate<Draw><<<1, 1>>>(a.device, draw);
        }
    }
    total += fetch(d);
    return end_case(begun, total);
}
