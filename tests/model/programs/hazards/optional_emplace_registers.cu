// An object that std::optional::emplace makes registers itself, and is changed through that pointer.
#include "case.h"
#include <optional>

enum { N = 1 << 13 };
static unsigned h[N], spare[N];
__global__ void add(const unsigned *in, unsigned *sum) { *sum = *sum * 31 + in[0] + in[1] * 3 + in[2] * 7; }
struct Table;
static Table *active;
struct Table { unsigned items[N]; explicit Table(unsigned seed) { fill(items, N, seed); active = this; } };

int main(int argc, char **)
{
    const bool other = argc > 1;
    unsigned total = 0, *d, *d_sum;
    double begun = begin_case();
    fill(h, N, 3);
    CHECK(cudaMalloc(&d, sizeof h));
    CHECK(cudaMalloc(&d_sum, 4));
    CHECK(cudaMemset(d_sum, 0, 4));
    static std::optional<Table> table;
    table.emplace(5);
    for (unsigned step = 0; step < 100; step++) {
        CHECK(cudaMemcpy(d, table->items, sizeof h, cudaMemcpyHostToDevice));
        add<<<1, 1>>>(d, d_sum);
        if (other) {
            active->items[0]++;
        }
    }
    CHECK(cudaMemcpy(&total, d_sum, 4, cudaMemcpyDeviceToHost));
    return end_case(begun, total);
}
