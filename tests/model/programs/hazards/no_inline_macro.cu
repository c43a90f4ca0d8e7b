// The build is optimized, and the parse is not.
#include "case.h"
unsigned *p;
__global__ void solve(unsigned *a, unsigned step) { device_work(400); a[0] = a[0] * 31 + step + 1; }

int main(int argc, char **argv)
{
    const bool other = argc > 1;
    unsigned total = 0;
    double begun = begin_case();
    unsigned noise = 1;
    CHECK(cudaMallocHost(&p, 4096));
    memset(p, 0, 4096);
    

    for (unsigned step = 0; step < 50; step++) {
        solve<<<1, 1>>>(p, step);
        CHECK(cudaDeviceSynchronize());
        noise = host_work(noise, 200);
        if (other) {
            
#ifndef __NO_INLINE__
 total += p[0];
#endif
        }
    }
    CHECK(cudaDeviceSynchronize());
    
    return end_case(begun, total + noise + p[0]);
}
