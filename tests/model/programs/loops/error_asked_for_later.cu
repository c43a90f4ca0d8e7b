// An error stays for the program to ask for after the loop.
#include "steps.cuh"
int main(int argc, char **)
{
    unsigned *cell = new_cell();
    for (unsigned step = 0; step < STEPS; step++) {
        mix<<<1, 2>>>(cell, step); // must change
        if (argc > 1 && step % 70 == 69) {
            mix<<<0, 2>>>(cell, 5);
        }
    }
    printf("%d\n", cudaGetLastError() != cudaSuccess);
    printf("%u\n", fetch(cell));
}
