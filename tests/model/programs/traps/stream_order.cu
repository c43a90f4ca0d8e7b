// The host touches nothing after the wait, yet the wait is all that orders two streams.
#include "case.h"

__global__ void produce(unsigned *value, unsigned step)
{
    device_work(1000);
    *value = step * 2654435761u;
}

__global__ void consume(const unsigned *value, unsigned *total)
{
    *total = *total * 31 + *value;
}

int main()
{
    const unsigned steps = 50;
    unsigned *d_values, *d_total, total;
    cudaStream_t first, second;
    double begun = begin_case();
    CHECK(cudaStreamCreate(&first));
    CHECK(cudaStreamCreate(&second));
    CHECK(cudaMalloc(&d_values, steps * sizeof total));
    CHECK(cudaMalloc(&d_total, sizeof total));
    CHECK(cudaMemset(d_values, 0, steps * sizeof total));
    CHECK(cudaMemset(d_total, 0, sizeof total));
    for (unsigned step = 0; step < steps; step++) {
        produce<<<1, 1, 0, first>>>(d_values + step, step);
        CHECK(cudaStreamSynchronize(first));
        consume<<<1, 1, 0, second>>>(d_values + step, d_total);
    }
    CHECK(cudaMemcpy(&total, d_total, sizeof total, cudaMemcpyDeviceToHost));
    return end_case(begun, total);
}
