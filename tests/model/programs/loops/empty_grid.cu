// A launch that fails unchecked must not take the others along.
#include "steps.cuh"
int main(int argc, char **)
{
    unsigned *cell = new_cell();
    for (unsigned step = 0; step < STEPS; step++) {
        mix<<<1, 2>>>(cell, step); // must change
        mix<<<argc > 1 ? step % 9 : 1, 2>>>(cell, 5); // must change
    }
    printf("%u\n", fetch(cell));
}
