// An argument of a launch downloads what the launches before it have made.
#include "steps.cuh"
int main(int argc, char **)
{
    unsigned *cell = new_cell();
    for (unsigned step = 0; step < STEPS; step++) {
        mix<<<1, 2>>>(cell, step);
        mix<<<1, 2>>>(cell, 1);
        mix<<<1, 2>>>(cell, 2);
        mix<<<1, 2>>>(cell, argc > 1 ? fetch(cell) : 3);
    }
    printf("%u\n", fetch(cell));
}
