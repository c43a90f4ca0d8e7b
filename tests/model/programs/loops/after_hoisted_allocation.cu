// The graph comes on top of an allocation that is moved out of the loop.
#include "steps.cuh"

int main(int argc, char **)
{
    unsigned *cell = new_cell();
    for (unsigned step = 0; step < STEPS; step++) {
        mix<<<1, 2>>>(cell, step); // must change
        unsigned *scratch;
        CHECK(cudaMalloc(&scratch, 16));
        CHECK(cudaMemset(scratch, 2, 16));
        fold<<<1, 1>>>(scratch, cell);
        fold<<<1, 1>>>(cell, scratch);
        CHECK(cudaFree(scratch));
        if (argc > 1 && step % 70 == 69)
            printf("%u\n", fetch(cell));
    }
    printf("%u\n", fetch(cell));
}
