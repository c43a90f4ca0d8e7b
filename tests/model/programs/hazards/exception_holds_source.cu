// A retry uploads the parameters that the exception carries.
#include "case.h"

enum { N = 1 << 13 };
static unsigned total;
static bool other;
static unsigned *d, *d_sum;
__global__ void add(const unsigned *in, unsigned *sum) { *sum = *sum * 31 + in[0] + in[1] * 3 + in[2] * 7; }
struct Params { unsigned gain, bias; };
static const Params usual = {1, 2};
__attribute__((noinline)) static void apply(const Params &params)
{
    CHECK(cudaMemcpy(d, &params, sizeof params, cudaMemcpyHostToDevice));
    add<<<1, 1>>>(d, d_sum);
}

int main(int argc, char **)
{
    other = argc > 1;
    double begun = begin_case();
    CHECK(cudaMalloc(&d, N * 4));
    CHECK(cudaMalloc(&d_sum, 4));
    CHECK(cudaMemset(d, 0, N * 4));
    CHECK(cudaMemset(d_sum, 0, 4));
    for (unsigned step = 0; step < 300; step++) {
        try {
            if (other)
                throw Params{step, 2};
            apply(usual);
        } catch (const Params &fallback) {
            apply(fallback);
        }
    }
    unsigned sum;
    CHECK(cudaMemcpy(&sum, d_sum, 4, cudaMemcpyDeviceToHost));
    total += sum;
    return end_case(begun, total);
}
