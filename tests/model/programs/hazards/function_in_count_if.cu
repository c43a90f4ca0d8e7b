#include "case.h"
#include <algorithm>
#include <functional>

static unsigned *p, seen;
__global__ void solve(unsigned *a, unsigned step) { device_work(400); a[0] = a[0] * 31 + step + 1 + a[1]; }
__global__ void slow(unsigned *a, unsigned step) { device_work(900); a[0] += step + 1; }


int main(int argc, char **argv)
{
    const bool other = argc > 1;
    unsigned total = 0;
    double begun = begin_case();
    unsigned noise = 1, *q;
    cudaStream_t a, b;
    CHECK(cudaMallocHost(&p, 4096));
    CHECK(cudaMallocHost(&q, 4096));
    p[0] = p[1] = q[0] = 0;
    CHECK(cudaStreamCreate(&a));
    CHECK(cudaStreamCreate(&b));
    unsigned v[1] = {0};
    std::function<bool(unsigned)> f = [q](unsigned) { return q[0] % 2; };
    for (unsigned step = 0; step < 50; step++) {
        slow<<<1, 1, 0, b>>>(q, step);
        solve<<<1, 1, 0, a>>>(p, step);
        CHECK(cudaDeviceSynchronize());
        total += p[0];
        noise = host_work(noise, 600);
        if (other) {
            total += std::count_if(v, v + 1, f);
        }
    }
    CHECK(cudaDeviceSynchronize());
    total += noise + q[0];
    return end_case(begun, total);
}
