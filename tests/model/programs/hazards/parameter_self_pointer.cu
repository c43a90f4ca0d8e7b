// A parameter that is passed by value points into itself.
#include "case.h"

enum { N = 1 << 13 };
static unsigned h[N], spare[N], total, *d, *d_sum;
static bool other;
__global__ void add(const unsigned *in, unsigned *sum) { *sum = *sum * 31 + in[0] + in[1] * 3 + in[2] * 7; }
struct Table {
    unsigned store[N], *at;
    explicit Table(unsigned seed) : at(store) { fill(store, N, seed); }
    Table(const Table &o) : at(store) { memcpy(store, o.store, sizeof store); }
};
static void run(Table table)
{
    for (unsigned step = 0; step < 100; step++) {
        CHECK(cudaMemcpy(d, table.store, N * 4, cudaMemcpyHostToDevice));
        add<<<1, 1>>>(d, d_sum);
        if (other)
            table.at[0]++;
    }
}

int main(int argc, char **)
{
    other = argc > 1;
    double begun = begin_case();
    CHECK(cudaMalloc(&d, N * 4));
    CHECK(cudaMalloc(&d_sum, 4));
    CHECK(cudaMemset(d_sum, 0, 4));
    fill(h, N, 3);
    Table table(3);
    run(table);
    unsigned sum;
    CHECK(cudaMemcpy(&sum, d_sum, 4, cudaMemcpyDeviceToHost));
    return end_case(begun, total + sum);
}
