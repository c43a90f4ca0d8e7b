// The wait after each launch is put off, and made up for inside the loop.
#include "steps.cuh"
static void advance(unsigned *cell, unsigned step)
{
    mix<<<1, 2>>>(cell, step); // must change
    CHECK(cudaDeviceSynchronize()); // must change
}
int main(int argc, char **)
{
    unsigned *cell = new_cell();
    unsigned *shared;
    CHECK(cudaMallocHost(&shared, 16));
    *shared = 1;
    for (unsigned step = 0; step < STEPS; step++) {
        advance(shared, step);
        if (argc > 1 && step % 70 == 69)
            printf("%u\n", *shared);
    }
    CHECK(cudaDeviceSynchronize());
    printf("%u\n", *shared);
    printf("%u\n", fetch(cell));
}
