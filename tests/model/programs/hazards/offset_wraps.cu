#include "case.h"

enum { N = 1 << 13 };
static unsigned h[N], back[N];

int main(int argc, char **argv)
{
    const bool other = argc > 1;
    unsigned total = 0;
    double begun = begin_case();
    unsigned *d;
    fill(h, N, 3);
    CHECK(cudaMalloc(&d, sizeof h));
    CHECK(cudaMemset(d, 0, sizeof h));
    int rows = other ? 400 : 250;
    for (int i = 0; i < rows; i++)
        CHECK(cudaMemcpy(d + i * 4, h + (unsigned char)i * 4, 16, cudaMemcpyHostToDevice));
    CHECK(cudaMemcpy(back, d, sizeof h, cudaMemcpyDeviceToHost));
    total = digest(back, N);
    return end_case(begun, total);
}
