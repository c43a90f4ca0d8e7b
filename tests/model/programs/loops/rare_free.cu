// Now and then a buffer is replaced.
#include "steps.cuh"
int main(int argc, char **)
{
    unsigned *cell = new_cell();
    unsigned *other = new_cell();
    for (unsigned step = 0; step < STEPS; step++) {
        fold<<<1, 1>>>(cell, other); // must change
        if (argc > 1 && step % 70 == 69) {
            CHECK(cudaFree(other));
            other = new_cell();
        }
    }
    printf("%u\n", fetch(cell));
}
