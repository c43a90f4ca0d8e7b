// An iterator that only the library sees does not keep a vector from being pinned.
#include "case.h"
#include <algorithm>
#include <vector>

enum { N = 1 << 15 };
__global__ void step(unsigned *d) { for (int i = 0; i < N; i++) d[i] += i; }

static void report(const unsigned *d)
{
    std::vector<unsigned> field(N); // must change
    CHECK(cudaMemcpy(field.data(), d, N * 4, cudaMemcpyDeviceToHost));
    auto peak = std::max_element(field.begin(), field.end());
    if (peak != field.end())
        printf("%u at %d\n", *peak, (int)(peak - field.begin()));
}

int main()
{
    unsigned *d;
    CHECK(cudaMalloc(&d, N * 4));
    CHECK(cudaMemset(d, 0, N * 4));
    for (int i = 0; i < 24; i++) {
        step<<<1, 1>>>(d);
        report(d);
    }
}
