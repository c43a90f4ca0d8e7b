// The width changes in the declaration that sets the size.
#include "case.h"

enum { N = 1 << 13 };
static unsigned h[N], back[N];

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
    int w = 4;
    const size_t bytes = w * sizeof(unsigned), pitch = (w += other ? 4 : 0);
    for (int i = 0; i < 250; i++)
        CHECK(cudaMemcpy(d + i * w, h + i * w, bytes, cudaMemcpyHostToDevice));
    total += pitch;
    CHECK(cudaMemcpy(back, d, sizeof h, cudaMemcpyDeviceToHost));
    return end_case(begun, total + noise + digest(back, N));
}
