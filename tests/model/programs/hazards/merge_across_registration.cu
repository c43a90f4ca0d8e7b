// With an argument, only the first half of the rows is registered.
#include "case.h"

enum { ROWS = 256, WIDTH = 32, N = ROWS * WIDTH };
alignas(4096) static unsigned h[N];
static unsigned back[N];

int main(int argc, char **argv)
{
    unsigned *d;
    double begun = begin_case();
    CHECK(cudaMalloc(&d, sizeof h));
    fill(h, N, 3);
    if (argc > 1)
        CHECK(cudaHostRegister(h, sizeof h / 2, cudaHostRegisterDefault));
    for (int i = 0; i < ROWS; i++)
        CHECK(cudaMemcpy(d + i * WIDTH, h + i * WIDTH, WIDTH * sizeof(unsigned), cudaMemcpyHostToDevice));
    CHECK(cudaMemcpy(back, d, sizeof h, cudaMemcpyDeviceToHost));
    return end_case(begun, digest(back, N));
}
