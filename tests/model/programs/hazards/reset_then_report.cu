// A failed check resets the device, and then prints the wrong value from its malloc buffer.
#include "case.h"

enum { N = 1 << 13 };
static unsigned total;
static bool other;
__global__ void evolve(unsigned *a, unsigned step) { EACH(i, 400) a[i] = a[i] * 31 + step + i; }
static unsigned *on_device(size_t n) { unsigned *d; CHECK(cudaMalloc(&d, n * 4)); CHECK(cudaMemset(d, 0, n * 4)); return d; }
enum { BIG = 1 << 20 };
static void round_of(unsigned *d, unsigned step)
{
    unsigned *h = (unsigned *)malloc(BIG * 4);
    evolve<<<1, 1>>>(d, step);
    CHECK(cudaMemcpy(h, d, BIG * 4, cudaMemcpyDeviceToHost));
    if (other && step == 5) {
        cudaDeviceReset();
        printf("mismatch: %u\n", h[7]);
        exit(3);
    }
    total += digest(h, BIG);
    free(h);
}

int main(int argc, char **argv)
{
    other = argc > 1;
    double begun = begin_case();
    unsigned *d = on_device(BIG);
    for (unsigned step = 0; step < 40; step++)
        round_of(d, step);
    CHECK(cudaDeviceSynchronize());
    return end_case(begun, total);
}
