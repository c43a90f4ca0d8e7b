// A refused launch has its error taken in the same expression.
#include "steps.cuh"
static cudaError_t go(unsigned *cell, unsigned threads)
{
    return mix<<<1, threads>>>(cell, 5), cudaGetLastError();
}
int main(int argc, char **)
{
    unsigned *cell = new_cell();
    int refused = 0;
    for (unsigned step = 0; step < STEPS; step++) {
        mix<<<1, 2>>>(cell, step);
        refused += go(cell, argc > 1 && step % 50 == 49 ? 2000 : 2) != cudaSuccess;
    }
    printf("%d\n", refused);
    printf("%u\n", fetch(cell));
}
