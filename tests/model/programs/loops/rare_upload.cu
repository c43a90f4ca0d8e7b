// Now and then the host replaces the result.
#include "steps.cuh"
int main(int argc, char **)
{
    unsigned *cell = new_cell();
    for (unsigned step = 0; step < STEPS; step++) {
        mix<<<1, 2>>>(cell, step); // must change
        if (argc > 1 && step % 70 == 69) {
            CHECK(cudaMemcpy(cell, &step, sizeof step, cudaMemcpyHostToDevice));
        }
    }
    printf("%u\n", fetch(cell));
}
