// The same copy goes to the host for another input, and then has to block.
#include "steps.cuh"
int main(int argc, char **)
{
    unsigned *cell = new_cell();
    unsigned sum = 0, *spare = new_cell(), *seen;
    CHECK(cudaMallocHost(&seen, 16));
    *seen = 0;
    unsigned *to = argc > 1 ? seen : spare;
    for (unsigned step = 0; step < STEPS; step++) {
        mix<<<1, 2>>>(cell, step);
        mix<<<1, 2>>>(cell, 1);
        CHECK(cudaMemcpy(to, cell, 4, cudaMemcpyDefault)); // must change
        if (argc > 1)
            sum = sum * 3 + *seen;
        fold<<<1, 1>>>(cell, spare);
    }
    printf("%u\n", sum);
    printf("%u\n", fetch(cell));
}
