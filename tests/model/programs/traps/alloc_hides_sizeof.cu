// The loop's pointer has the name of a global array, whose size is taken after the loop.
#include "case.h"

__global__ void solve(unsigned *scratch, unsigned *total, unsigned step)
{
    scratch[step] = step * 2246822519u;
    *total = *total * 31 + scratch[step];
}

static const unsigned table[5] = {1, 2, 3, 4, 5};

int main(int argc, char **argv)
{
    const bool other = argc > 1;
    unsigned *d_total, total = 0;
    double begun = begin_case();
    CHECK(cudaMalloc(&d_total, sizeof total));
    CHECK(cudaMemset(d_total, 0, sizeof total));
    for (unsigned step = 0; step < 100; step++) {
        unsigned *table;
        CHECK(cudaMalloc(&table, 64 << 10));
        solve<<<1, 1>>>(table, d_total, step);
        CHECK(cudaFree(table));
    }
    CHECK(cudaMemcpy(&total, d_total, sizeof total, cudaMemcpyDeviceToHost));
    total += sizeof table / sizeof table[0];
    return end_case(begun, total);
}
