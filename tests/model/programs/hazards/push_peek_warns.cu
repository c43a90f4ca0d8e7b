// The function warns of a refused launch after its wait.
#include "case.h"

enum { N = 1 << 13 };
static unsigned h[N];
__global__ void solve(unsigned *a, unsigned step) { device_work(400); a[0] = a[0] * 31 + step + 1; }
static void advance(unsigned *p, unsigned step, int blocks)
{
    solve<<<blocks, 1>>>(p, step);
    CHECK(cudaDeviceSynchronize());
    if (cudaPeekAtLastError() != cudaSuccess)
        puts("a launch was refused");
}

int main(int argc, char **argv)
{
    const bool other = argc > 1;
    unsigned total = 0, sum = 0, *d, *d_sum;
    double begun = begin_case();
    fill(h, N, 3);
    CHECK(cudaMalloc(&d, sizeof h));
    CHECK(cudaMalloc(&d_sum, 4));
    CHECK(cudaMemset(d, 0, sizeof h));
    CHECK(cudaMemset(d_sum, 0, 4));
    unsigned *p, noise = 1;
    CHECK(cudaMallocHost(&p, 4096));
    memset(p, 0, 4096);
    for (unsigned step = 0; step < 50; step++) {
        advance(p, step, other && step == 49 ? 0 : 1);
        noise = host_work(noise, 200);
    }
    advance(p, 77, 1);
    total += noise + p[0];
    CHECK(cudaMemcpy(&sum, d_sum, 4, cudaMemcpyDeviceToHost));
    return end_case(begun, total + sum);
}
