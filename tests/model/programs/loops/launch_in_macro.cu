// A launch that is not edited comes between those that are.
#include "steps.cuh"
#define LAUNCH(kernel, ...) kernel<<<1, 1>>>(__VA_ARGS__)
int main(int argc, char **)
{
    unsigned *cell = new_cell();
    for (unsigned step = 0; step < STEPS; step++) {
        mix<<<1, 2>>>(cell, step); // must change
        if (argc > 1 && step % 70 == 69) {
            LAUNCH(mix, cell, 7);
        }
    }
    printf("%u\n", fetch(cell));
}
