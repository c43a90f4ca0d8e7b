// std::for_each deletes objects with std::default_delete, and their destructor writes the source.
#include "case.h"
#include <algorithm>
#include <memory>

enum { N = 1 << 13 };
static unsigned h[N], spare[N];
__global__ void add(const unsigned *in, unsigned *sum) { *sum = *sum * 31 + in[0] + in[1] * 3 + in[2] * 7; }
struct Lease { unsigned slot; ~Lease() { h[slot]++; } };

int main(int argc, char **)
{
    const bool other = argc > 1;
    unsigned total = 0, *d, *d_sum;
    double begun = begin_case();
    fill(h, N, 3);
    CHECK(cudaMalloc(&d, sizeof h));
    CHECK(cudaMalloc(&d_sum, 4));
    CHECK(cudaMemset(d_sum, 0, 4));
    for (unsigned step = 0; step < 100; step++) {
        CHECK(cudaMemcpy(d, h, sizeof h, cudaMemcpyHostToDevice));
        add<<<1, 1>>>(d, d_sum);
        if (other) {
            Lease *leases[2] = {new Lease{0}, new Lease{1}};
            std::for_each(leases, leases + 2, std::default_delete<Lease>());
        }
    }
    CHECK(cudaMemcpy(&total, d_sum, 4, cudaMemcpyDeviceToHost));
    return end_case(begun, total);
}
