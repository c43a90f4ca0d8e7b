// A leak tracker redefines free, and so the helpers' calls.
#include "case.h"
enum { N = 1 << 16 };
__global__ void make(unsigned *d, unsigned s) { d[0] = s; d[N - 1] = s * 3; }
static int live;
static void *counted(size_t n) { live++; return calloc(1, n); }
#define malloc(n) counted(n)

int main(int argc, char **argv)
{
    const bool other = argc > 1;
    unsigned total = 0;
    double begun = begin_case();
    unsigned *d;
    CHECK(cudaMalloc(&d, N * 4));
    CHECK(cudaMemset(d, 0, N * 4));
    unsigned *h = (unsigned *)calloc(N, 4);
    char *name = (char *)malloc(8); name[0] = 1;
    for (unsigned step = 0; step < 200; step++) {
        make<<<1, 1>>>(d, step);
        CHECK(cudaMemcpy(h, d, N * 4, cudaMemcpyDeviceToHost));
        total = total * 31 + digest(h, N);
        
    }
    total += live + name[0];
    free(h);
    return end_case(begun, total);
}
