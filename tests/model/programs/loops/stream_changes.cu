// One line launches in the legacy stream and in a blocking one, which take turns.
#include "steps.cuh"
int main(int argc, char **)
{
    unsigned *cell = new_cell();
    cudaStream_t side;
    CHECK(cudaStreamCreate(&side));
    for (unsigned step = 0; step < STEPS; step++) {
        mix<<<1, 2, 0, argc > 1 && step % 3 == 0 ? side : 0>>>(cell, step); // must change
    }
    printf("%u\n", fetch(cell));
}
