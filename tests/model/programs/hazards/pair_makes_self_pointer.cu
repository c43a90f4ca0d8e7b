// A std::pair converts a number into an object that points into itself.
#include "case.h"
#include <utility>

enum { N = 1 << 13 };
static unsigned h[N], spare[N];
__global__ void add(const unsigned *in, unsigned *sum) { *sum = *sum * 31 + in[0] + in[1] * 3 + in[2] * 7; }
struct Table { unsigned items[N], *cursor; Table(unsigned seed) : cursor(items) { fill(items, N, seed); } };

int main(int argc, char **)
{
    const bool other = argc > 1;
    unsigned total = 0, *d, *d_sum;
    double begun = begin_case();
    fill(h, N, 3);
    CHECK(cudaMalloc(&d, sizeof h));
    CHECK(cudaMalloc(&d_sum, 4));
    CHECK(cudaMemset(d_sum, 0, 4));
    std::pair<int, Table> entry(1, 5u);
    for (unsigned step = 0; step < 100; step++) {
        CHECK(cudaMemcpy(d, entry.second.items, sizeof h, cudaMemcpyHostToDevice));
        add<<<1, 1>>>(d, d_sum);
        if (other) {
            *entry.second.cursor += 1;
        }
    }
    CHECK(cudaMemcpy(&total, d_sum, 4, cudaMemcpyDeviceToHost));
    return end_case(begun, total);
}
