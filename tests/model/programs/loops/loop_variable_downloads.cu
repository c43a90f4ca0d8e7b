// A variable of the loop's head looks at the result as it goes.
#include "steps.cuh"
struct Round { unsigned *cell; unsigned step; ~Round() { printf("%u\n", fetch(cell)); } };
int main(int argc, char **)
{
    unsigned *cell = new_cell();
    for (Round round{cell, 0}; round.step < STEPS; round.step++) {
        mix<<<1, 2>>>(cell, round.step);
    }
    printf("%u\n", fetch(cell));
}
