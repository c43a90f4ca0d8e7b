// std::fill_n writes through the program's iterator.
#include "case.h"
#include <algorithm>
#include <iterator>

enum { N = 1 << 13 };
static unsigned h[N];
__global__ void add(const unsigned *in, unsigned *sum) { *sum = *sum * 31 + in[0] + in[1] * 3 + in[2] * 7; }
struct Cursor {
    typedef std::output_iterator_tag iterator_category;
    typedef unsigned value_type, *pointer, &reference;
    typedef long difference_type;
    int at;
    unsigned &operator*() const { return h[at]; }
    Cursor &operator++() { at++; return *this; }
};

int main(int argc, char **argv)
{
    const bool other = argc > 1;
    unsigned total = 0, *d, *d_sum;
    double begun = begin_case();
    CHECK(cudaMalloc(&d, N * 4));
    CHECK(cudaMalloc(&d_sum, 4));
    CHECK(cudaMemset(d, 0, N * 4));
    CHECK(cudaMemset(d_sum, 0, 4));
    fill(h, N, 3);
    for (unsigned step = 0; step < 100; step++) {
        CHECK(cudaMemcpy(d, h, sizeof h, cudaMemcpyHostToDevice));
        add<<<1, 1>>>(d, d_sum);
        if (other) {
            std::fill_n(Cursor{0}, 2, step);
        }
    }
    unsigned sum;
    CHECK(cudaMemcpy(&sum, d_sum, 4, cudaMemcpyDeviceToHost));
    return end_case(begun, total + sum);
}
