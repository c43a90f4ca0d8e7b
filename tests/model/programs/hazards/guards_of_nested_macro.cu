// One macro makes two local guard classes of one name, and the second destructor writes the source.
#include "case.h"

enum { N = 1 << 13 };
static unsigned h[N], spare[N];
__global__ void add(const unsigned *in, unsigned *sum) { *sum = *sum * 31 + in[0] + in[1] * 3 + in[2] * 7; }
#define AFTER(code) { struct Guard { ~Guard() { code; } } guard; }
#define BOTH(a, b) do { AFTER(a) AFTER(b) } while (0)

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
            BOTH(spare[1]++, h[0]++);
        }
    }
    CHECK(cudaMemcpy(&total, d_sum, 4, cudaMemcpyDeviceToHost));
    return end_case(begun, total);
}
