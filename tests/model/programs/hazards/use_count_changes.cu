// The count of a shared pointer's owners picks the table.
#include "case.h"
#include <memory>
#include <vector>

enum { N = 1 << 13 };
static unsigned h[N];
__global__ void add(const unsigned *in, unsigned *sum) { *sum = *sum * 31 + in[0] + in[1] * 3 + in[2] * 7; }

int main(int argc, char **argv)
{
    const bool other = argc > 1;
    unsigned total = 0, sum = 0, *d, *d_sum;
    double begun = begin_case();
    fill(h, N, 3);
    CHECK(cudaMalloc(&d, sizeof h));
    CHECK(cudaMalloc(&d_sum, 4));
    CHECK(cudaMemset(d, 0, sizeof h));
    CHECK(cudaMemset(d_sum, 0, 4));
    auto owner = std::make_shared<int>(1);
    std::vector<std::shared_ptr<int>> users(3, owner);
    for (unsigned step = 0; step < 100; step++) {
        CHECK(cudaMemcpy(d, h + owner.use_count(), 4096, cudaMemcpyHostToDevice));
        add<<<1, 1>>>(d, d_sum);
        if (other && step == 5)
            users.pop_back();
    }
    CHECK(cudaMemcpy(&sum, d_sum, 4, cudaMemcpyDeviceToHost));
    return end_case(begun, total + sum);
}
