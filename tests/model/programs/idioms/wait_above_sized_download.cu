// The download waits as well, but with an argument it has no bytes, and the clock would see the kernel at work.
#include "case.h"
__global__ void step(unsigned *d) { device_work(20); *d = *d * 31 + 1; }
static void advance(unsigned *d, unsigned *to, int count)
{
    step<<<1, 1>>>(d);
    CHECK(cudaDeviceSynchronize()); // must change
    CHECK(cudaMemcpy(to, d, count * sizeof(unsigned), cudaMemcpyDeviceToHost));
}
int main(int argc, char **)
{
    unsigned *d, result = 0, total = 0;
    double spent = 0;
    CHECK(cudaMalloc(&d, 4));
    CHECK(cudaMemset(d, 0, 4));
    for (unsigned i = 0; i < 2000; i++) {
        double start = now();
        advance(d, &result, argc > 1 ? i % 2 : 1);
        spent += now() - start;
        total = total * 3 + result;
    }
    printf("%u %d\n", total, spent >= 0);
}
