// The program ends well inside the loop, and a handler prints the result.
#include "steps.cuh"
static unsigned *last;
static void report() { printf("%u\n", fetch(last)); }
int main(int argc, char **)
{
    unsigned *cell = new_cell();
    last = cell;
    atexit(report);
    for (unsigned step = 0; step < STEPS; step++) {
        mix<<<1, 2>>>(cell, step); // must change
        if (argc > 1 && step == 333)
            exit(0);
    }
    printf("%u\n", fetch(cell));
}
