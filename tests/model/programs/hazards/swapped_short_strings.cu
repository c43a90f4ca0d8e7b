// Two short strings are swapped: their bytes change, and their addresses do not.
#include "case.h"
#include <string>
#include <utility>

enum { N = 1 << 13 };
static unsigned total;
static bool other;
static unsigned *on_device(size_t n) { unsigned *p; CHECK(cudaMalloc(&p, n * 4)); CHECK(cudaMemset(p, 0, n * 4)); return p; }
static unsigned first_of(const unsigned *d) { unsigned x; CHECK(cudaMemcpy(&x, d, 4, cudaMemcpyDeviceToHost)); return x; }
__global__ void match(unsigned *a, const char *p) { a[0] = a[0] * 31 + p[0] + p[3]; }
static char *d_pattern;
static void search(unsigned *d, const std::string &pattern)
{
    CHECK(cudaMemcpy(d_pattern, pattern.data(), pattern.size(), cudaMemcpyHostToDevice));
    match<<<1, 1>>>(d, d_pattern);
}

int main(int argc, char **argv)
{
    other = argc > 1;
    double begun = begin_case();
    unsigned *d = on_device(4);
    CHECK(cudaMalloc(&d_pattern, 64));
    std::string forward = "GATTACA", backward = "TGTAATC";
    for (unsigned step = 0; step < 400; step++) {
        search(d, forward);
        if (other) std::swap(forward, backward);
    }
    return end_case(begun, first_of(d));
}
