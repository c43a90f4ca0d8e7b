// The iterator that an algorithm returns goes to a logger, which prints pointers in another way.
#include "case.h"
#include <algorithm>
#include <vector>
enum { N = 1 << 15 };
__global__ void step(unsigned *d) { for (int i = 0; i < N; i++) d[i] += i; }
template <class T> static void show(T *p) { printf(p ? "pointer to %u\n" : "null\n", p ? *p : 0); }
template <class T> static void show(T at) { printf("%u\n", *at); }
template <class T> static void log_item(const char *name, T at) { printf("%s: ", name); show(at); }
static void report(const unsigned *d)
{
    std::vector<unsigned> field(N);
    CHECK(cudaMemcpy(field.data(), d, N * 4, cudaMemcpyDeviceToHost));
    log_item("peak", std::max_element(field.begin(), field.end()));
}
int main(int, char **)
{
    unsigned *d;
    CHECK(cudaMalloc(&d, N * 4));
    CHECK(cudaMemset(d, 0, N * 4));
    for (int i = 0; i < 24; i++) {
        step<<<1, 1>>>(d);
        report(d);
    }
}
