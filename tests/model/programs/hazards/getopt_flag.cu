// getopt_long sets a flag in the uploaded settings, through its table.
#include "case.h"
#include <getopt.h>

enum { N = 1 << 13 };
static unsigned h[N], *d, *d_sum, total;
static bool other;
__global__ void add(const unsigned *in, unsigned *sum) { *sum = *sum * 31 + in[0] + in[1] * 3 + in[2] * 7; }
static struct { int fast; unsigned rest[N - 1]; } settings;

int main(int argc, char **argv)
{
    other = argc > 1;
    double begun = begin_case();
    fill(h, N, 3);
    CHECK(cudaMalloc(&d, sizeof h));
    CHECK(cudaMalloc(&d_sum, 4));
    CHECK(cudaMemset(d, 0, sizeof h));
    CHECK(cudaMemset(d_sum, 0, 4));
    static const option options[] = {{"fast", no_argument, &settings.fast, 1}, {0, 0, 0, 0}};
    char name[] = "job", fast[] = "--fast", *words[] = {name, fast, NULL};
    for (unsigned step = 0; step < 100; step++) {
        CHECK(cudaMemcpy(d, &settings, sizeof settings, cudaMemcpyHostToDevice));
        add<<<1, 1>>>(d, d_sum);
        if (other && step == 5)
            getopt_long(2, words, "", options, NULL);
    }
    unsigned sum;
    CHECK(cudaMemcpy(&sum, d_sum, 4, cudaMemcpyDeviceToHost));
    return end_case(begun, total + sum);
}
