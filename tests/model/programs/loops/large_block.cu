// The program goes on after a launch with too many threads, and counts those.
#include "steps.cuh"
int main(int argc, char **)
{
    unsigned *cell = new_cell();
    int refused = 0;
    for (unsigned step = 0; step < STEPS; step++) {
        mix<<<1, 2>>>(cell, step); // must change
        unsigned threads = argc > 1 && step % 50 == 49 ? 2000 : 2;
        mix<<<1, threads>>>(cell, 5); // must change
        refused += cudaGetLastError() == cudaErrorInvalidConfiguration;
    }
    printf("%d\n", refused);
    printf("%u\n", fetch(cell));
}
