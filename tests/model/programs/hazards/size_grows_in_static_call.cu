// The size of the scratch buffer grows in a chain that ends in a static method.
#include "case.h"

enum { N = 1 << 13 };
static unsigned total;
static bool other;
static unsigned *d, *d_sum;
__global__ void add(const unsigned *in, unsigned *sum) { *sum = *sum * 31 + in[0] + in[1] * 3 + in[2] * 7; }
struct Plan {
    size_t bytes = 4096;
    Plan &widen() { bytes += 4096; return *this; }
    static void note() { total++; }
};

int main(int argc, char **)
{
    other = argc > 1;
    double begun = begin_case();
    CHECK(cudaMalloc(&d, N * 4));
    CHECK(cudaMalloc(&d_sum, 4));
    CHECK(cudaMemset(d, 0, N * 4));
    CHECK(cudaMemset(d_sum, 0, 4));
    Plan plan;
    for (unsigned step = 0; step < 300; step++) {
        if (other)
            plan.widen().note();
        unsigned *scratch;
        CHECK(cudaMalloc(&scratch, plan.bytes));
        CHECK(cudaMemset(scratch, 1, plan.bytes));
        add<<<1, 1>>>(scratch, d_sum);
        CHECK(cudaFree(scratch));
    }
    unsigned sum;
    CHECK(cudaMemcpy(&sum, d_sum, 4, cudaMemcpyDeviceToHost));
    total += sum;
    return end_case(begun, total);
}
