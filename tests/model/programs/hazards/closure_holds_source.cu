// Each task uploads its own captured gain, and is copied to one place before it runs.
#include "case.h"
#include <functional>

enum { N = 1 << 13 };
static unsigned total;
static bool other;
static unsigned *d, *d_sum;
__global__ void add(const unsigned *in, unsigned *sum) { *sum = *sum * 31 + in[0] + in[1] * 3 + in[2] * 7; }
static std::function<void()> make_task(unsigned gain)
{
    return [gain] {
        CHECK(cudaMemcpy(d, &gain, 4, cudaMemcpyHostToDevice));
        add<<<1, 1>>>(d, d_sum);
    };
}

int main(int argc, char **)
{
    other = argc > 1;
    double begun = begin_case();
    CHECK(cudaMalloc(&d, N * 4));
    CHECK(cudaMalloc(&d_sum, 4));
    CHECK(cudaMemset(d, 0, N * 4));
    CHECK(cudaMemset(d_sum, 0, 4));
    std::function<void()> tasks[2];
    tasks[0] = make_task(3);
    tasks[1] = make_task(5);
    for (unsigned step = 0; step < 300; step++) {
        std::function<void()> task = tasks[other ? step % 2 : 0];
        task();
    }
    unsigned sum;
    CHECK(cudaMemcpy(&sum, d_sum, 4, cudaMemcpyDeviceToHost));
    total += sum;
    return end_case(begun, total);
}
