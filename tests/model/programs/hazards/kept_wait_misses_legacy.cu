// A repeated upload is what makes its blocking stream wait for the legacy one.
#include "case.h"

enum { N = 1 << 16 };
static unsigned h[N], total;
static bool other;
__global__ void solve(unsigned *a, unsigned step) { device_work(20); a[0] = a[0] * 31 + step + 1; }
__global__ void add(const unsigned *in, unsigned *sum) { *sum = *sum * 31 + in[0] + in[1] * 3 + in[2] * 7; }
static unsigned *on_device(size_t n) { unsigned *d; CHECK(cudaMalloc(&d, n * 4)); CHECK(cudaMemset(d, 0, n * 4)); return d; }
static unsigned *pinned(size_t n) { unsigned *p; CHECK(cudaMallocHost(&p, n * 4)); memset(p, 0, n * 4); return p; }
static unsigned fetch(const unsigned *d) { unsigned v; CHECK(cudaMemcpy(&v, d, 4, cudaMemcpyDeviceToHost)); return v; }


int main(int argc, char **argv)
{
    other = argc > 1;
    double begun = begin_case();
    cudaStream_t s;
    CHECK(cudaStreamCreate(&s));
    unsigned *p = pinned(4), *d = on_device(N), *d_sum = on_device(1);
    fill(h, N, 3);
    for (unsigned step = 0; step < 100; step++) {
        add<<<1, 1>>>(d, d_sum);
        solve<<<1, 1>>>(p, step);
        CHECK(cudaMemcpyAsync(d, h, sizeof h, cudaMemcpyHostToDevice, s));
        CHECK(cudaStreamSynchronize(s));
        if (other) total += p[0];
    }
    return end_case(begun, total + fetch(d_sum));
}
