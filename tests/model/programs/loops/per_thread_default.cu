// Stream 0 is the thread's own.
#include "steps.cuh"
int main(int argc, char **)
{
    unsigned *cell = new_cell();
    for (unsigned step = 0; step < STEPS; step++) {
        mix<<<1, 2>>>(cell, step); // must change
        if (argc > 1 && step % 70 == 69) {
            printf("%u\n", fetch(cell));
        }
    }
    printf("%u\n", fetch(cell));
}
