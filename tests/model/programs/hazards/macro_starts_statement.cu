// A statement starts in a macro, after its wait.
#include "case.h"
#include <iostream>
static unsigned *p, total, waits;
static bool other;
__global__ void solve(unsigned *a, unsigned step) { device_work(5); a[0] = a[0] * 31 + step + 1; }
static bool finish() { return cudaDeviceSynchronize() == cudaSuccess; }
#define SYNCED_LOG if (!finish()) exit(1); else std::cout

int main(int argc, char **argv)
{
    other = argc > 1;
    double begun = begin_case();
    CHECK(cudaMallocHost(&p, 4096));
    memset(p, 0, 4096);
    
    for (unsigned step = 0; step < 200; step++) {
        solve<<<1, 1>>>(p, step);
        if (!finish()) exit(1);
        if (other && step % 50 == 3) {
            total += p[0];
            solve<<<1, 1>>>(p, 1);
            SYNCED_LOG << p[0] << "\n";
        }
    }
    
    CHECK(cudaDeviceSynchronize());
    return end_case(begun, total + p[0]);
}
