// An error path frees what a host function reads.
#include "case.h"

enum { N = 1 << 13 };
static unsigned h[N], back[N];
__global__ void solve(unsigned *a, unsigned step) { device_work(400); a[0] = a[0] * 31 + step + 1; }
static unsigned seen;
static void keep(void *v) { seen = *(unsigned *)v; }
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
    unsigned *m = (unsigned *)malloc(64);
    m[0] = 5;
    if (other)
        CHECK(cudaLaunchHostFunc(0, keep, m));
    for (unsigned step = 0; step < 50; step++) {
        solve<<<1, 1>>>(d, step);
        CHECK(cudaDeviceSynchronize());
        noise = host_work(noise, 200);
        if (other) {
            free(m);
            cudaDeviceSynchronize();
            printf("%u\n", seen);
            exit(3);
        }
    }
    CHECK(cudaDeviceSynchronize());
    CHECK(cudaMemcpy(back, d, sizeof h, cudaMemcpyDeviceToHost));
    return end_case(begun, total + noise + digest(back, N));
}
