// Two structs with one empty base share a union.
#include "case.h"

enum { N = 1 << 13 };
static unsigned h[N], spare[N], total, *d, *d_sum;
static bool other;
__global__ void add(const unsigned *in, unsigned *sum) { *sum = *sum * 31 + in[0] + in[1] * 3 + in[2] * 7; }
struct Pod {};
struct Rows : Pod { unsigned v[N]; };
struct Cells : Pod { unsigned w[N]; };
static union { Rows rows; Cells cells; } u;

int main(int argc, char **)
{
    other = argc > 1;
    double begun = begin_case();
    CHECK(cudaMalloc(&d, N * 4));
    CHECK(cudaMalloc(&d_sum, 4));
    CHECK(cudaMemset(d_sum, 0, 4));
    fill(h, N, 3);
    u.cells = Cells();
    for (unsigned step = 0; step < 100; step++) {
        CHECK(cudaMemcpy(d, u.rows.v, N * 4, cudaMemcpyHostToDevice));
        add<<<1, 1>>>(d, d_sum);
        if (other) {
            u.cells.w[0]++;
        }
    }
    unsigned sum;
    CHECK(cudaMemcpy(&sum, d_sum, 4, cudaMemcpyDeviceToHost));
    return end_case(begun, total + sum);
}
