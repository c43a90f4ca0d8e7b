// Items of a managed buffer are shifted up, one by one, so the two ends overlap.
#include "case.h"

enum { N = 1 << 13 };
static unsigned total;
static bool other;
__global__ void apply(unsigned *a, const unsigned *t) { a[0] = a[0] * 31 + t[0] + t[1] + t[5]; }
static unsigned *on_device(size_t n) { unsigned *p; CHECK(cudaMalloc(&p, n * 4)); CHECK(cudaMemset(p, 0, n * 4)); return p; }
static unsigned first_of(const unsigned *d) { unsigned x; CHECK(cudaMemcpy(&x, d, 4, cudaMemcpyDeviceToHost)); return x; }

int main(int argc, char **argv)
{
    other = argc > 1;
    double begun = begin_case();
    unsigned *m, *out = on_device(4);
    CHECK(cudaMallocManaged(&m, N * 4));
    fill(m, N, 3);
    unsigned *to = m + (other ? 1 : N / 2);
    for (int i = 0; i < 1000; i++)
        CHECK(cudaMemcpy(to + i, m + i, sizeof(unsigned), cudaMemcpyHostToDevice));
    apply<<<1, 1>>>(out, to);
    return end_case(begun, first_of(out));
}
