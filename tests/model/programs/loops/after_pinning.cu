// The graph comes on top of a buffer that is pinned, and freed in the loop.
#include "steps.cuh"

int main(int argc, char **)
{
    unsigned *cell = new_cell();
    unsigned *big, total = 0;
    CHECK(cudaMalloc(&big, 4 << 20));
    CHECK(cudaMemset(big, 1, 4 << 20));
    unsigned *host = (unsigned *)malloc(4 << 20);
    for (int i = 0; i < 12; i++) {
        CHECK(cudaMemcpy(host, big, 4 << 20, cudaMemcpyDeviceToHost));
        for (int k = 0; k < 1 << 20; k += 64)
            total += host[k];
        mix<<<1, 2>>>(big, i);
    }
    for (unsigned step = 0; step < 3000; step++) {
        mix<<<1, 2>>>(cell, step);
        if (argc > 1 && step == 333) {
            free(host);
            host = 0;
        }
    }
    free(host);
    printf("%u\n", total);
    printf("%u\n", fetch(cell));
}
