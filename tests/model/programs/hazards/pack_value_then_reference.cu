// A class template passes on a number and a reference to an item of the source.
#include "case.h"

enum { N = 1 << 13 };
static unsigned h[N], spare[N];
__global__ void add(const unsigned *in, unsigned *sum) { *sum = *sum * 31 + in[0] + in[1] * 3 + in[2] * 7; }
static void apply(int by, unsigned &to) { to += by; }
template <class... Args> struct Signal { void (*slot)(Args...); void emit(Args... args) { slot(args...); } };

int main(int argc, char **)
{
    const bool other = argc > 1;
    unsigned total = 0, *d, *d_sum;
    double begun = begin_case();
    fill(h, N, 3);
    CHECK(cudaMalloc(&d, sizeof h));
    CHECK(cudaMalloc(&d_sum, 4));
    CHECK(cudaMemset(d_sum, 0, 4));
    Signal<int, unsigned &> changed = {apply};
    for (unsigned step = 0; step < 100; step++) {
        CHECK(cudaMemcpy(d, h, sizeof h, cudaMemcpyHostToDevice));
        add<<<1, 1>>>(d, d_sum);
        if (other) {
            changed.emit(1, h[0]);
        }
    }
    CHECK(cudaMemcpy(&total, d_sum, 4, cudaMemcpyDeviceToHost));
    return end_case(begun, total);
}
