// Every step launches the same kernels with the same arguments. Given an argument, the gain changes half way.
#include "case.h"

__global__ void scale(unsigned *field, int n, unsigned gain) { EACH(i, n) field[i] = field[i] * gain + i; }

int main(int argc, char **)
{
    const int n = 2048;
    static unsigned out[n];
    unsigned *d_field, gain = 3;
    cudaStream_t stream;
    double begun = begin_case();
    CHECK(cudaStreamCreate(&stream));
    CHECK(cudaMalloc(&d_field, sizeof out));
    CHECK(cudaMemset(d_field, 1, sizeof out));
    for (int step = 0; step < 2000; step++) {
        if (argc > 1 && step == 1000)
            gain = 7;
        for (int pass = 0; pass < 11; pass++)
            scale<<<8, THREADS, 0, stream>>>(d_field, n, gain);
    }
    CHECK(cudaMemcpy(out, d_field, sizeof out, cudaMemcpyDeviceToHost));
    return end_case(begun, digest(out, n));
}
