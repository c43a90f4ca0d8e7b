// Working out the grid changes a variable, so it must happen once.
#include "steps.cuh"
static unsigned calls;
static unsigned next_grid() { return 1 + calls++ % 2; }
int main(int argc, char **)
{
    unsigned *cell = new_cell();
    for (unsigned step = 0; step < STEPS; step++) {
        mix<<<1, 2>>>(cell, step);
        mix<<<1, 2>>>(cell, 1);
        mix<<<1, 2>>>(cell, 2);
        mix<<<1, 2>>>(cell, 3);
        mix<<<next_grid(), 2>>>(cell, calls);
    }
    printf("%u\n", calls);
    printf("%u\n", fetch(cell));
}
