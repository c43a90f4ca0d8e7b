// A static constant keeps the first call's row size.
#include "case.h"

enum { N = 1 << 13 };
static unsigned h[N], back[N];
static void rows(unsigned *d, int w)
{
    static const size_t bytes = w * sizeof(unsigned);
    for (int i = 0; i < 250; i++)
        CHECK(cudaMemcpy(d + i * w, h + i * w, bytes, cudaMemcpyHostToDevice));
}
int main(int argc, char **argv)
{
    const bool other = argc > 1;
    unsigned total = 0, noise = 1, *d, *e, *p;
    double begun = begin_case();
    CHECK(cudaMalloc(&d, sizeof h));
    CHECK(cudaMalloc(&e, sizeof h));
    CHECK(cudaMallocHost(&p, sizeof h));
    memset(p, 0, sizeof h);
    CHECK(cudaMemset(d, 0, sizeof h));
    CHECK(cudaMemset(e, 0, sizeof h));
    CHECK(cudaMemcpy(&total, e, 4, cudaMemcpyDeviceToHost));
    fill(h, N, 3);
    rows(d, 4);
    if (other)
        rows(d + 2048, 8);
    CHECK(cudaMemcpy(back, d, sizeof h, cudaMemcpyDeviceToHost));
    return end_case(begun, total + noise + digest(back, N));
}
