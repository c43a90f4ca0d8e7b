// An exception skips the free, and the handler keeps the buffer for a report.
#include "case.h"

enum { N = 1 << 13 };
static unsigned h[N];
__global__ void add(const unsigned *in, unsigned *sum) { *sum = *sum * 31 + in[0] + in[1] * 3 + in[2] * 7; }
__global__ void put(unsigned *a, unsigned v) { a[0] = v; a[1] = v + 1; a[2] = v + 2; }
static void inspect(bool bad) { if (bad) throw 1; }

int main(int argc, char **argv)
{
    const bool other = argc > 1;
    unsigned total = 0, sum = 0, *d, *d_sum;
    double begun = begin_case();
    fill(h, N, 3);
    CHECK(cudaMalloc(&d, sizeof h));
    CHECK(cudaMalloc(&d_sum, 4));
    CHECK(cudaMemset(d, 0, sizeof h));
    CHECK(cudaMemset(d_sum, 0, 4));
    unsigned *t, *kept = NULL;
    for (unsigned step = 0; step < 100; step++) {
        try {
            CHECK(cudaMalloc(&t, 4096));
            put<<<1, 1>>>(t, step);
            add<<<1, 1>>>(t, d_sum);
            inspect(other && step == 7);
            CHECK(cudaFree(t));
        } catch (int) {
            kept = t;
        }
    }
    if (kept)
        add<<<1, 1>>>(kept, d_sum);
    CHECK(cudaMemcpy(&sum, d_sum, 4, cudaMemcpyDeviceToHost));
    return end_case(begun, total + sum);
}
