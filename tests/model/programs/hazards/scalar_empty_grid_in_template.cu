// One instance of the template launches no blocks.
#include "case.h"

__global__ void measure(const unsigned *x, int *sum) { *sum = (int)((x[0] * 3 + x[1]) % 2001) - 1000; }
__global__ void step(unsigned *x, int by) { x[threadIdx.x] = x[threadIdx.x] * 5 + by; }
template <int GRID> unsigned run(unsigned *d_x, int *d_sum, int rounds)
{
    unsigned total = 0;
    for (int i = 0; i < rounds; i++) {
        int sum;
        measure<<<1, 1>>>(d_x, d_sum);
        CHECK(cudaMemcpy(&sum, d_sum, sizeof sum, cudaMemcpyDeviceToHost));
        step<<<GRID, 2>>>(d_x, sum);
        total = total * 3 + sum;
    }
    return total;
}

int main(int argc, char **argv)
{
    const bool other = argc > 1;
    const int rounds = other ? 400 : 300;
    unsigned x[2] = {1, 2}, total = 0, *d_x;
    int *d_sum;
    CHECK(cudaMalloc(&d_x, sizeof x));
    CHECK(cudaMalloc(&d_sum, sizeof x));
    CHECK(cudaMemcpy(d_x, x, sizeof x, cudaMemcpyHostToDevice));
    total = run<1>(d_x, d_sum, rounds);
    if (other)
        total += run<0>(d_x, d_sum, rounds);
    cudaGetLastError();
    CHECK(cudaMemcpy(x, d_x, sizeof x, cudaMemcpyDeviceToHost));
    printf("%u %u\n", total, digest(x, 2));
}
