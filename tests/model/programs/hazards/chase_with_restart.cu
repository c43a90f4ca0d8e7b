// A walk along links that is restarted in a branch.
#include "case.h"

enum { N = 1 << 13 };
static unsigned h[N], *d, *d_sum, total;
static bool other;
__global__ void put(unsigned *a, unsigned n, unsigned v) { EACH(i, n) a[i] = v + i; }

int main(int argc, char **argv)
{
    other = argc > 1;
    double begun = begin_case();
    fill(h, N, 3);
    CHECK(cudaMalloc(&d, sizeof h));
    CHECK(cudaMalloc(&d_sum, 4));
    CHECK(cudaMemset(d, 0, sizeof h));
    CHECK(cudaMemset(d_sum, 0, 4));
    put<<<1, 1>>>(d, N, other ? 1 : 0);
    unsigned node = 5;
    for (unsigned step = 0; step < 300; step++) {
        CHECK(cudaMemcpy(&node, d + node, 4, cudaMemcpyDeviceToHost));
        total += node;
        if (node > 200) {
            node = 0;
        }
    }
    unsigned sum;
    CHECK(cudaMemcpy(&sum, d_sum, 4, cudaMemcpyDeviceToHost));
    return end_case(begun, total + sum);
}
