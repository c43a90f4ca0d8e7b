// A kernel prints, and an error path prints before it waits.
#include "case.h"

enum { N = 1 << 13 };
static unsigned h[N], back[N];
__global__ void solve(unsigned *a, unsigned step) { device_work(400); a[0] = a[0] * 31 + step + 1; }
__global__ void chat(unsigned *a, bool v) { device_work(200); a[0]++; if (v) printf("k %u\n", a[0]); }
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
    chat<<<1, 1>>>(d, other);
    for (unsigned step = 0; step < 50; step++) {
        solve<<<1, 1>>>(d, step);
        CHECK(cudaDeviceSynchronize());
        noise = host_work(noise, 200);
        if (other) {
            printf("giving up\n");
            cudaDeviceSynchronize();
            exit(3);
        }
    }
    CHECK(cudaDeviceSynchronize());
    CHECK(cudaMemcpy(back, d, sizeof h, cudaMemcpyDeviceToHost));
    return end_case(begun, total + noise + digest(back, N));
}
