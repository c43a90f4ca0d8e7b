#include <cstdlib>

#include "solver.h"

#define CHECK(call) do { if ((call) != cudaSuccess) exit(1); } while (0)

__global__ void step(int *values) { values[0] += 3; }

template <class Number> void relax(Number *values, int rounds)
{
    for (int i = 0; i < rounds; i++) {
        step<<<1, 1>>>((int *)values);
        CHECK(cudaDeviceSynchronize());
    }
}

template <class Number> Grid<Number>::Grid()
{
    CHECK(cudaMalloc(&values, sizeof(Number)));
    CHECK(cudaMemset(values, 0, sizeof(Number)));
}

template <class Number> Number Grid<Number>::first() const
{
    Number value;
    CHECK(cudaMemcpy(&value, values, sizeof value, cudaMemcpyDeviceToHost));
    return value;
}

template void relax(int *values, int rounds);
template class Grid<int>;
