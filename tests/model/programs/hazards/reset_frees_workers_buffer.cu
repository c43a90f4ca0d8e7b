// A worker thread leaves its scratch buffer to the reset.
#include "case.h"
#include <thread>

static unsigned fetch(const unsigned *d) { unsigned v; CHECK(cudaMemcpy(&v, d, 4, cudaMemcpyDeviceToHost)); return v; }
__global__ void solve(unsigned *a, unsigned step) { device_work(20); a[0] = a[0] * 31 + step + 1; }
static void self_check()
{
    unsigned *scratch;
    CHECK(cudaMalloc(&scratch, 100 << 20));
    CHECK(cudaMemset(scratch, 0, 4));
}
static unsigned compute(unsigned value, bool checks)
{
    unsigned *d;
    if (checks)
        std::thread(self_check).join();
    CHECK(cudaMalloc(&d, 4096));
    CHECK(cudaMemset(d, 0, 4096));
    solve<<<1, 1>>>(d, value);
    unsigned result = fetch(d);
    CHECK(cudaFree(d));
    cudaDeviceReset();
    return result;
}
int main(int argc, char **)
{
    for (unsigned i = 0; i < 6; i++)
        printf("%u\n", compute(i, argc > 1));
}
