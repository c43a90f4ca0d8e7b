// The macro frees only if the buffers are not to be kept.
#include "case.h"

enum { N = 1 << 13 };
static unsigned h[N], *d, *d_sum, total;
static bool other;
__global__ void add(const unsigned *in, unsigned *sum) { *sum = *sum * 31 + in[0] + in[1] * 3 + in[2] * 7; }
__global__ void put(unsigned *a, unsigned v) { a[0] = v; a[1] = v + 1; a[2] = v + 2; }
#define RELEASE(x) do { if (!other) CHECK(cudaFree(x)); } while (0)

int main(int argc, char **argv)
{
    other = argc > 1;
    double begun = begin_case();
    fill(h, N, 3);
    CHECK(cudaMalloc(&d, sizeof h));
    CHECK(cudaMalloc(&d_sum, 4));
    CHECK(cudaMemset(d, 0, sizeof h));
    CHECK(cudaMemset(d_sum, 0, 4));
    unsigned *t, *kept[100];
    for (unsigned step = 0; step < 100; step++) {
        CHECK(cudaMalloc(&t, 4096));
        put<<<1, 1>>>(t, step);
        add<<<1, 1>>>(t, d_sum);
        kept[step] = t;
        RELEASE(t);
    }
    if (other)
        for (int i = 0; i < 100; i++)
            add<<<1, 1>>>(kept[i], d_sum);
    unsigned sum;
    CHECK(cudaMemcpy(&sum, d_sum, 4, cudaMemcpyDeviceToHost));
    return end_case(begun, total + sum);
}
