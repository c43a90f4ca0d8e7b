// Now and then the host waits, and reads managed memory.
#include "steps.cuh"
int main(int argc, char **)
{
    unsigned *cell = new_cell();
    unsigned *shared;
    CHECK(cudaMallocManaged(&shared, 16));
    *shared = 1;
    for (unsigned step = 0; step < STEPS; step++) {
        mix<<<1, 2>>>(shared, step); // must change
        if (argc > 1 && step % 70 == 69) {
            CHECK(cudaDeviceSynchronize());
            printf("%u\n", *shared);
        }
    }
    printf("%u\n", fetch(cell));
}
