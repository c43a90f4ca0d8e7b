// A setter uploads the same table in each call, and its check alone reports a kernel that traps.
#include "case.h"

enum { N = 1 << 13 };
static unsigned total;
static bool other;
static unsigned h[N];
__global__ void guarded(unsigned *a, unsigned step, bool bad) { device_work(20); if (bad) __trap(); a[0] = a[0] * 31 + step + 1; }
__global__ void mix(unsigned *a, const unsigned *b) { device_work(20); a[0] = a[0] * 31 + b[0] + 1; }
static unsigned *pinned(size_t n) { unsigned *p; CHECK(cudaMallocHost(&p, n * 4)); memset(p, 0, n * 4); return p; }
static unsigned *device(size_t n) { unsigned *p; CHECK(cudaMalloc(&p, n * 4)); CHECK(cudaMemset(p, 0, n * 4)); return p; }
static unsigned *table;
static void advance(unsigned *p, unsigned step)
{
    CHECK(cudaMemcpy(table, h, sizeof h, cudaMemcpyHostToDevice));
    mix<<<1, 1>>>(p, table);
    guarded<<<1, 1>>>(p, step, other && step == 40);
    cudaDeviceSynchronize();
}

int main(int argc, char **argv)
{
    other = argc > 1;
    double begun = begin_case();
    table = device(N);
    unsigned *p = pinned(1);
    fill(h, N, 3);
    CHECK(cudaDeviceSynchronize());
    for (unsigned step = 0; step < 100; step++) {
        advance(p, step);
        total += p[0];
    }
    return end_case(begun, total);
}
