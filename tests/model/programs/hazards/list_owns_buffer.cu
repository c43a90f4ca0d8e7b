// A job is an aggregate, whose member takes the buffer over and frees it.
#include "case.h"

enum { N = 1 << 13 };
static unsigned total;
static bool other;
static unsigned *d, *d_sum;
__global__ void add(const unsigned *in, unsigned *sum) { *sum = *sum * 31 + in[0] + in[1] * 3 + in[2] * 7; }
struct Archive { unsigned sum; Archive(unsigned *data) : sum(digest(data, 4)) { free(data); } };
struct Result { int id; Archive archive; };

int main(int argc, char **)
{
    other = argc > 1;
    double begun = begin_case();
    CHECK(cudaMalloc(&d, N * 4));
    CHECK(cudaMalloc(&d_sum, 4));
    CHECK(cudaMemset(d, 0, N * 4));
    CHECK(cudaMemset(d_sum, 0, 4));
    CHECK(cudaFree(d));
    CHECK(cudaMalloc(&d, N * 256));
    unsigned *h = (unsigned *)malloc(N * 256);
    fill(h, N * 64, 3);
    for (unsigned step = 0; step < 100; step++) {
        CHECK(cudaMemcpy(d, h, N * 256, cudaMemcpyHostToDevice));
        add<<<1, 1>>>(d, d_sum);
        h[0] = step;
    }
    if (other) {
        Result result = {1, h};
        total += result.archive.sum;
    } else {
        free(h);
    }
    unsigned sum;
    CHECK(cudaMemcpy(&sum, d_sum, 4, cudaMemcpyDeviceToHost));
    total += sum;
    return end_case(begun, total);
}
