// A run that gives up reorders the state with a library function, and prints the largest.
#include "case.h"
#include <algorithm>

enum { N = 1 << 13 };
static unsigned total;
static bool other;
static unsigned *d;
static unsigned h[N];
__global__ void evolve(unsigned *a, unsigned step) { EACH(i, 400) a[i] = a[i] * 31 + step + i; }

int main(int argc, char **)
{
    other = argc > 1;
    double begun = begin_case();
    CHECK(cudaMalloc(&d, N * 4));
    CHECK(cudaMemset(d, 0, N * 4));
    for (unsigned step = 0; step < 100; step++) {
        evolve<<<1, 1>>>(d, step);
        CHECK(cudaMemcpy(h, d, N * 4, cudaMemcpyDeviceToHost));
        if (other && step == 40) {
            std::make_heap(h, h + N);
            printf("largest %u\n", h[0]);
            exit(2);
        }
    }
    total += digest(h, N);
    return end_case(begun, total);
}
