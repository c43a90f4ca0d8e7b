// The program frees its memory inside the loop, and then ends with a status of its own.
#include "steps.cuh"

int main(int argc, char **)
{
    unsigned *cell = new_cell();
    unsigned *other = new_cell();
    for (unsigned step = 0; step < STEPS; step++) {
        mix<<<1, 2>>>(cell, step);
        if (argc > 1 && step == 333) {
            CHECK(cudaFree(other));
            CHECK(cudaFree(cell));
            return 4;
        }
        if (argc > 1 && step == 300) {
            CHECK(cudaFree(other));
            exit(3);
        }
    }
    printf("%u\n", fetch(cell));
}
