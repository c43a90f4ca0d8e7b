#include "case.h"

__global__ void solve(unsigned *scratch, unsigned *t, unsigned step) { scratch[step] = step * 2246822519u; *t = *t * 31 + scratch[step]; }
static unsigned *a;
static bool is_first() { return a == nullptr; }

int main(int argc, char **argv)
{
    const bool other = argc > 1;
    unsigned total = 0;
    double begun = begin_case();
    unsigned *d_t, got;
    CHECK(cudaMalloc(&d_t, 4));
    CHECK(cudaMemset(d_t, 0, 4));
    for (unsigned step = 0; step < 100; step++) {
        if (other && step == 0)
            total += is_first();
        CHECK(cudaMalloc(&a, 1 << 15));
        solve<<<1, 1>>>(a, d_t, step);
        CHECK(cudaFree(a));
    }
    CHECK(cudaMemcpy(&got, d_t, 4, cudaMemcpyDeviceToHost));
    total += got;
    return end_case(begun, total);
}
