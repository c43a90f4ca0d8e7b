// A library's function ends the program, and an exit handler prints the last download.
#include "case.h"
#include <err.h>

enum { N = 1 << 13 };
static unsigned h[N];
__global__ void evolve(unsigned *a, unsigned step) { EACH(i, 400) a[i * 20] = a[i * 20] * 31 + step + i; }
static void report() { printf("%u\n", digest(h, N)); }

int main(int argc, char **argv)
{
    unsigned *d;
    atexit(report);
    CHECK(cudaMalloc(&d, sizeof h));
    CHECK(cudaMemset(d, 0, sizeof h));
    for (unsigned step = 0; step < 100; step++) {
        evolve<<<1, 1>>>(d, step);
        CHECK(cudaMemcpy(h, d, sizeof h, cudaMemcpyDeviceToHost));
        if (argc > 1 && step == 7)
            errx(0, "converged");
    }
}
