// The graph comes on top of a copy that is made only after a change.
#include "steps.cuh"

int main(int argc, char **)
{
    unsigned *cell = new_cell();
    unsigned table[4] = {1, 2, 3, 4};
    unsigned *other = new_cell();
    for (unsigned step = 0; step < STEPS; step++) {
        mix<<<1, 2>>>(cell, step); // must change
        CHECK(cudaMemcpy(other, table, 16, cudaMemcpyHostToDevice));
        fold<<<1, 1>>>(cell, other);
        fold<<<1, 1>>>(cell, other);
        fold<<<1, 1>>>(cell, other);
        if (argc > 1 && step % 70 == 69)
            table[0]++;
    }
    printf("%u\n", fetch(cell));
}
