// Another edit keeps pinned buffers, and frees one of them in the loop.
#include "steps.cuh"
static unsigned total;
static void frame(unsigned *big, size_t bytes)
{
    unsigned *host = (unsigned *)malloc(bytes);
    CHECK(cudaMemcpy(host, big, bytes, cudaMemcpyDeviceToHost));
    for (size_t k = 0; k < bytes / 4; k += 64)
        total += host[k];
    for (unsigned i = 0; i < 20; i++)
        mix<<<1, 2>>>(big, i);
    CHECK(cudaGetLastError());
    free(host);
}
int main(int argc, char **)
{
    unsigned *cell = new_cell();
    unsigned *big;
    CHECK(cudaMalloc(&big, 4 << 20));
    CHECK(cudaMemset(big, 1, 4 << 20));
    for (unsigned step = 0; step < 120; step++) {
        frame(big, argc > 1 && step > 20 ? 65536 : 4 << 20);
    }
    printf("%u\n", total);
    printf("%u\n", fetch(cell));
}
