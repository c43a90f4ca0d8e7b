// Overloads are ranked by a template that derives from another of its own instances.
#include "case.h"
template <unsigned N> struct rank : rank<N - 1> {};
template <> struct rank<0> {};
static unsigned steps(rank<1>) { return 40; }
__global__ void step(unsigned *d) { device_work(100); *d = *d * 31 + 1; }
int main()
{
    unsigned *d, result, total = 0;
    const unsigned count = steps(rank<3>{});
    CHECK(cudaMalloc(&d, 4));
    CHECK(cudaMemset(d, 0, 4));
    for (unsigned i = 0; i < count; i++) {
        step<<<1, 1>>>(d);
        CHECK(cudaDeviceSynchronize()); // must change
        total += host_work(i, 100);
    }
    CHECK(cudaMemcpy(&result, d, 4, cudaMemcpyDeviceToHost));
    printf("%u %u\n", result, total);
}
