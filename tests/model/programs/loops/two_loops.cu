// A function is edited for one loop, and a second loop calls it only for another input.
#include "steps.cuh"
static void first(unsigned *cell, unsigned step)
{
    mix<<<1, 2>>>(cell, step); // must change
}
static void second(unsigned *cell, unsigned step)
{
    mix<<<1, 1>>>(cell, step + 1);
}
int main(int argc, char **)
{
    unsigned *cell = new_cell();
    for (unsigned step = 0; step < STEPS; step++) {
        first(cell, step);
        if (argc > 1) {
            second(cell, step);
            printf("%u\n", fetch(cell));
        }
    }
    for (unsigned step = 0; step < STEPS; step++) {
        second(cell, step);
        if (argc > 1) {
            first(cell, step);
            CHECK(cudaMemset(cell, step, 1));
        }
    }
    printf("%u\n", fetch(cell));
}
