// A row of downloads may be empty, and a kernel's line then comes after the host's.
#include "case.h"

static unsigned *on_device(size_t n) { unsigned *d; CHECK(cudaMalloc(&d, n * 4)); CHECK(cudaMemset(d, 0, n * 4)); return d; }
__global__ void solve(unsigned *a, unsigned step) { device_work(20); a[0] = a[0] * 31 + step + 1; }
__global__ void report(const unsigned *a) { printf("device: %u\n", a[0]); }
int main(int argc, char **)
{
    unsigned *d = on_device(16), keys[4] = {}, values[4] = {}, weights[4] = {};
    for (unsigned i = 0; i < 40; i++) {
        const size_t hits = argc > 1 && i == 9 ? 0 : 4;
        solve<<<1, 1>>>(d, i);
        if (hits == 0)
            report<<<1, 1>>>(d);
        CHECK(cudaMemcpy(keys, d, hits * 4, cudaMemcpyDeviceToHost));
        CHECK(cudaMemcpy(values, d + 4, hits * 4, cudaMemcpyDeviceToHost));
        CHECK(cudaMemcpy(weights, d + 8, hits * 4, cudaMemcpyDeviceToHost));
        printf("%u %u %u\n", keys[0], values[0], weights[0]);
    }
}
