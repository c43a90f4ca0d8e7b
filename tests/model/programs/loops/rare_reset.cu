// Now and then the device is reset, with all its streams and graphs.
#include "steps.cuh"
int main(int argc, char **)
{
    unsigned *cell = new_cell();
    for (unsigned step = 0; step < STEPS; step++) {
        mix<<<1, 2>>>(cell, step);
        if (argc > 1 && step % 70 == 69) {
            printf("%u\n", fetch(cell));
            CHECK(cudaDeviceReset());
            cell = new_cell();
        }
    }
    printf("%u\n", fetch(cell));
}
