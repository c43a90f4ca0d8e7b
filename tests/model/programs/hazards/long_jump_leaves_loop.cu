// A callee leaves the loop by longjmp, and the host then reads the last download.
#include "case.h"
#include <setjmp.h>

enum { N = 1 << 13 };
static unsigned h[N];
static jmp_buf converged;
__global__ void evolve(unsigned *a, unsigned step) { EACH(i, 400) a[i * 20] = a[i * 20] * 31 + step + i; }
static void stop_if(bool is_done) { if (is_done) longjmp(converged, 1); }

static void solve(unsigned *d, bool other)
{
    for (unsigned step = 0; step < 100; step++) {
        evolve<<<1, 1>>>(d, step);
        CHECK(cudaMemcpy(h, d, sizeof h, cudaMemcpyDeviceToHost));
        stop_if(other && step == 7);
    }
}

int main(int argc, char **argv)
{
    unsigned *d;
    double begun = begin_case();
    CHECK(cudaMalloc(&d, sizeof h));
    CHECK(cudaMemset(d, 0, sizeof h));
    if (!setjmp(converged))
        solve(d, argc > 1);
    return end_case(begun, digest(h, N));
}
