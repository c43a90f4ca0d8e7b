#include "case.h"
#include <memory>

__global__ void add(const unsigned *in, unsigned *sum) { *sum = *sum * 31 + in[0]; }


int main(int argc, char **argv)
{
    const bool other = argc > 1;
    unsigned total = 0;
    double begun = begin_case();
    unsigned *d, *d_sum;
    CHECK(cudaMalloc(&d, 1 << 20));
    CHECK(cudaMalloc(&d_sum, 4));
    CHECK(cudaMemset(d_sum, 0, 4));
    unsigned *h = new unsigned[1 << 18];
    fill(h, 1 << 18, 1);
    for (unsigned step = 0; step < 200; step++) {
        h[0] = step;
        CHECK(cudaMemcpy(d, h, 1 << 20, cudaMemcpyHostToDevice));
        add<<<1, 1>>>(d, d_sum);
    }
    CHECK(cudaMemcpy(&total, d_sum, 4, cudaMemcpyDeviceToHost));
    std::default_delete<unsigned[]>()(h);
    return end_case(begun, total);
}
