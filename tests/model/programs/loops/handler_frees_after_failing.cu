// A failing exit inside the loop runs a handler that frees memory.
#include "steps.cuh"
static unsigned *last;
static void tidy() { CHECK(cudaFree(last)); puts("tidy"); }
int main(int argc, char **)
{
    unsigned *cell = new_cell();
    last = new_cell();
    atexit(tidy);
    for (unsigned step = 0; step < STEPS; step++) {
        mix<<<1, 2>>>(cell, step);
        if (argc > 1 && step == 333)
            exit(3);
    }
    printf("%u\n", fetch(cell));
}
