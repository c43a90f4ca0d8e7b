// An error path calls the waiting function first, and then reads.
#include "case.h"

enum { N = 1 << 13 };
static unsigned h[N], back[N];
__global__ void solve(unsigned *a, unsigned step) { device_work(400); a[0] = a[0] * 31 + step + 1; }
__global__ void slow(unsigned *a) { device_work(20000); a[0] += 7; }
static void finish()
{
    CHECK(cudaDeviceSynchronize());
}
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
    if (other) {
        slow<<<1, 1>>>(p);
        finish();
        printf("%u\n", p[0]);
        exit(3);
    }
    for (unsigned step = 0; step < 50; step++) {
        solve<<<1, 1>>>(d, step);
        finish();
        noise = host_work(noise, 200);
    }

    CHECK(cudaMemcpy(back, d, sizeof h, cudaMemcpyDeviceToHost));
    return end_case(begun, total + noise + digest(back, N));
}
