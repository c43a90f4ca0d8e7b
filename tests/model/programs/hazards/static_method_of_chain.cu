// A chain of setters changes the table, and ends in a static method.
#include "case.h"

enum { N = 1 << 13 };
static unsigned total;
static bool other;
static unsigned *d, *d_sum;
__global__ void add(const unsigned *in, unsigned *sum) { *sum = *sum * 31 + in[0] + in[1] * 3 + in[2] * 7; }
static unsigned h[N];
struct Tuner {
    Tuner &gain(unsigned g) { h[0] = g; return *this; }
    static void note() { total++; }
};
static Tuner tuner;

int main(int argc, char **)
{
    other = argc > 1;
    double begun = begin_case();
    CHECK(cudaMalloc(&d, N * 4));
    CHECK(cudaMalloc(&d_sum, 4));
    CHECK(cudaMemset(d, 0, N * 4));
    CHECK(cudaMemset(d_sum, 0, 4));
    fill(h, N, 3);
    for (unsigned step = 0; step < 300; step++) {
        CHECK(cudaMemcpy(d, h, sizeof h, cudaMemcpyHostToDevice));
        add<<<1, 1>>>(d, d_sum);
        if (other)
            tuner.gain(step).note();
    }
    unsigned sum;
    CHECK(cudaMemcpy(&sum, d_sum, 4, cudaMemcpyDeviceToHost));
    total += sum;
    return end_case(begun, total);
}
