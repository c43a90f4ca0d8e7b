// A kernel traps, and main returns another status after the wait.
#include "case.h"

enum { N = 1 << 13 };
static unsigned h[N], back[N];
__global__ void risky(unsigned *a, bool bad) { device_work(400); if (bad) __trap(); a[0]++; }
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
    for (unsigned step = 0; step < 50; step++) {
        risky<<<1, 1>>>(d, other);
        CHECK(cudaDeviceSynchronize());
        noise = host_work(noise, 200);
        if (other)
            return 3;
    }

    CHECK(cudaMemcpy(back, d, sizeof h, cudaMemcpyDeviceToHost));
    return end_case(begun, total + noise + digest(back, N));
}
