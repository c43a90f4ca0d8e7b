// A kernel that prints stays out of the graph.
#include "steps.cuh"
static __global__ void say(const unsigned *cell) { printf("%u\n", *cell); }
int main(int argc, char **)
{
    unsigned *cell = new_cell();
    for (unsigned step = 0; step < STEPS; step++) {
        mix<<<1, 2>>>(cell, step); // must change
        if (argc > 1 && step % 70 == 69) {
            say<<<1, 1>>>(cell);
            CHECK(cudaDeviceSynchronize());
            printf("host\n");
        }
    }
    printf("%u\n", fetch(cell));
}
