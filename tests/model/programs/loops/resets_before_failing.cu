// The program resets the device inside the loop, and then fails.
#include "steps.cuh"

int main(int argc, char **)
{
    unsigned *cell = new_cell();
    unsigned *other = new_cell();
    for (unsigned step = 0; step < STEPS; step++) {
        mix<<<1, 2>>>(cell, step);
        if (argc > 1 && step == 300) {
            cudaFree(other);
            cudaDeviceReset();
            exit(3);
        }
    }
    printf("%u\n", fetch(cell));
}
