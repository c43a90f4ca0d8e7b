// The index names an inner constant that hides an outer one.
#include "case.h"

enum { N = 1 << 13 };
static unsigned h[N], back[N];
__global__ void evolve(unsigned *a, unsigned step) { EACH(i, 400) a[i] = a[i] * 31 + step + i; }

int main(int argc, char **argv)
{
    const bool other = argc > 1;
    unsigned total = 0, noise = 1, *d, *e, *p;
    double begun = begin_case();
    CHECK(cudaMalloc(&d, sizeof h));
    CHECK(cudaMalloc(&e, sizeof h));
    CHECK(cudaMallocHost(&p, sizeof h));
    memset(p, 0, sizeof h);
    CHECK(cudaMemset(d, 0, sizeof h));
    CHECK(cudaMemset(e, 0, sizeof h));
    CHECK(cudaMemcpy(&total, e, 4, cudaMemcpyDeviceToHost));
    const int at = 1;
    total += at;
    for (unsigned step = 0; step < 100; step++) {
        evolve<<<1, 1>>>(d, step);
        CHECK(cudaMemcpy(h, d, sizeof h, cudaMemcpyDeviceToHost));
        for (int i = 0; i < 4; i++) {
            static constexpr int at = 70;
            total += h[i + at];
        }
    }

    CHECK(cudaMemcpy(back, d, sizeof h, cudaMemcpyDeviceToHost));
    return end_case(begun, total + noise + digest(back, N));
}
