// A jump leaves the loop.
#include "steps.cuh"
int main(int argc, char **)
{
    unsigned *cell = new_cell();
    for (unsigned step = 0; step < STEPS; step++) {
        mix<<<1, 2>>>(cell, step); // must change
        if (argc > 1 && step == 333)
            goto done;
    }
done:
    printf("%u\n", fetch(cell));
}
