// A format stores a column width in the table that is uploaded.
#include "case.h"

enum { N = 1 << 13 };
static unsigned total;
static bool other;
__global__ void mix(unsigned *a, const unsigned *b) { device_work(20); a[0] = a[0] * 31 + b[0] + 1; }
static unsigned *on_device(size_t n) { unsigned *d; CHECK(cudaMalloc(&d, n * 4)); CHECK(cudaMemset(d, 0, n * 4)); return d; }
static unsigned h[N];

int main(int argc, char **argv)
{
    other = argc > 1;
    double begun = begin_case();
    unsigned *d = on_device(N), *sum = on_device(1), result;
    for (unsigned step = 0; step < 100; step++) {
        CHECK(cudaMemcpy(d, h, sizeof h, cudaMemcpyHostToDevice));
        mix<<<1, 1>>>(sum, d);
        if (other) {
            char label[32];
            snprintf(label, sizeof label, "%u%n", step, (int *)h);
        }
    }
    CHECK(cudaMemcpy(&result, sum, 4, cudaMemcpyDeviceToHost));
    total += result;
    CHECK(cudaDeviceSynchronize());
    return end_case(begun, total);
}
