// A kernel that a worker thread launches counts in a device variable, which the reset clears.
#include "case.h"
#include <thread>

static unsigned fetch(const unsigned *d) { unsigned v; CHECK(cudaMemcpy(&v, d, 4, cudaMemcpyDeviceToHost)); return v; }
__global__ void solve(unsigned *a, unsigned step) { device_work(20); a[0] = a[0] * 31 + step + 1; }
__device__ unsigned visits;
__global__ void visit(unsigned *d) { visits += 3; *d += visits; }
static unsigned *d;
static void refine() { visit<<<1, 1>>>(d); }
static unsigned compute(unsigned value, bool refines)
{
    CHECK(cudaMalloc(&d, 4096));
    CHECK(cudaMemset(d, 0, 4096));
    solve<<<1, 1>>>(d, value);
    if (refines)
        std::thread(refine).join();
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
