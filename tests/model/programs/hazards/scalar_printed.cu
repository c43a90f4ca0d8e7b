// The host prints and keeps the values.
#include "case.h"
#include <iostream>
#include <vector>

__global__ void measure(const unsigned *x, unsigned *sum) { *sum = x[0] * 3 + x[1]; }
__global__ void step(unsigned *x, unsigned by) { x[threadIdx.x] = x[threadIdx.x] * 5 + by; }

int main(int argc, char **argv)
{
    const bool other = argc > 1;
    const int rounds = other ? 700 : 300;
    unsigned x[2] = {1, 2}, total = 0, *d_x, *d_sum;
    double begun = begin_case();
    CHECK(cudaMalloc(&d_x, sizeof x));
    CHECK(cudaMalloc(&d_sum, sizeof x));
    CHECK(cudaMemcpy(d_x, x, sizeof x, cudaMemcpyHostToDevice));
    std::vector<unsigned> history;
    for (int i = 0; i < rounds; i++) {
        unsigned sum;
        measure<<<1, 1>>>(d_x, d_sum);
        CHECK(cudaMemcpy(&sum, d_sum, sizeof sum, cudaMemcpyDeviceToHost)); // likely changes
        history.push_back(sum);
        step<<<1, 2>>>(d_x, i);
        if (i % 7 == 0)
            std::cout << i << ": " << sum << std::endl;
        printf("%u\n", sum);
    }
    total = digest(history.data(), history.size());
    CHECK(cudaMemcpy(x, d_x, sizeof x, cudaMemcpyDeviceToHost));
    return end_case(begun, total + digest(x, 2));
}
