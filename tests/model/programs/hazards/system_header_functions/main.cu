// A library's functions change the sources: one in a header that is named like C's, one that is named like a
// function of C's, and a template in no namespace.
#include "case.h"
#include "math.h"
#include "reader.h"

enum { N = 1 << 13 };
static unsigned first[N], second[N], third[N];
struct Model { void advance() { third[1]++; } };
__global__ void add(const unsigned *in, unsigned *sum) { *sum = *sum * 31 + in[1]; }

int main(int argc, char **argv)
{
    unsigned sum, *d, *d_sum;
    double begun = begin_case();
    Matrix matrix = {first};
    Reader reader = {second};
    Model model;
    fill(first, N, 3);
    CHECK(cudaMalloc(&d, N * 4));
    CHECK(cudaMalloc(&d_sum, 4));
    CHECK(cudaMemset(d_sum, 0, 4));
    for (unsigned step = 0; step < 100; step++) {
        CHECK(cudaMemcpy(d, first, N * 4, cudaMemcpyHostToDevice));
        add<<<1, 1>>>(d, d_sum);
        if (argc > 1)
            scale(matrix);
    }
    for (unsigned step = 0; step < 100; step++) {
        CHECK(cudaMemcpy(d, second, N * 4, cudaMemcpyHostToDevice));
        add<<<1, 1>>>(d, d_sum);
        if (argc > 1)
            rewind(reader);
    }
    for (unsigned step = 0; step < 100; step++) {
        CHECK(cudaMemcpy(d, third, N * 4, cudaMemcpyHostToDevice));
        add<<<1, 1>>>(d, d_sum);
        if (argc > 1)
            run_once(model);
    }
    CHECK(cudaMemcpy(&sum, d_sum, 4, cudaMemcpyDeviceToHost));
    return end_case(begun, sum);
}
