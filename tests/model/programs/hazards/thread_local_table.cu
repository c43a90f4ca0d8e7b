// Each thread's destructor changes the table.
#include "case.h"
enum { N = 1 << 13 };
__global__ void add(const unsigned *in, unsigned *sum) { *sum = *sum * 31 + in[0] + in[1] * 3 + in[2] * 7; }
unsigned h[N];
#include <thread>
struct Flush { unsigned n = 0; ~Flush() { h[0] += n; } };
static thread_local Flush mine;

int main(int argc, char **argv)
{
    const bool other = argc > 1;
    unsigned total = 0;
    double begun = begin_case();
    unsigned *d, *d_sum, sum;
    CHECK(cudaMalloc(&d, N * 4));
    CHECK(cudaMalloc(&d_sum, 4));
    CHECK(cudaMemset(d_sum, 0, 4));
    fill(h, N, 3);
    

    for (unsigned step = 0; step < 100; step++) {
        CHECK(cudaMemcpy(d, h, sizeof h, cudaMemcpyHostToDevice));
        add<<<1, 1>>>(d, d_sum);
        if (other) {
            std::thread([] { mine.n++; }).join();
        }
    }
    CHECK(cudaMemcpy(&sum, d_sum, 4, cudaMemcpyDeviceToHost));
    
    return end_case(begun, total + sum);
}
