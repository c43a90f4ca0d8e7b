// A class copies from and to two vectors that it swaps.
#include <cstdio>
#include <cstdlib>

#include "field.h"

#define CHECK(call) do { if ((call) != cudaSuccess) exit(1); } while (0)
__global__ void step(int *values, int amount) { values[0] += amount; }

Field::Field(int size) : now(size)
{
    before.resize(size);
    CHECK(cudaMalloc(&on_device, size * sizeof(int)));
}

int Field::advance(int amount)
{
    before[1] += amount;
    CHECK(cudaMemcpy(on_device, before.data(), before.size() * sizeof(int), cudaMemcpyHostToDevice));
    step<<<1, 1>>>(on_device, amount);
    CHECK(cudaMemcpy(now.data(), on_device, now.size() * sizeof(int), cudaMemcpyDeviceToHost));
    std::swap(now, before);
    int sum = 0;
    for (int value : before)
        sum += value;
    return sum;
}

int main(int argc, char **)
{
    Field field(1 << 18);
    for (int i = 0; i < 60; i++)
        printf("%d\n", field.advance(argc + i));
}
