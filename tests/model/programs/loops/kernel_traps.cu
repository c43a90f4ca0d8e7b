// A kernel fails in the middle of a graph.
#include "steps.cuh"
static __global__ void guarded(unsigned *cell, bool is_wrong) { if (is_wrong) __trap(); cell[0]++; }
int main(int argc, char **)
{
    unsigned *cell = new_cell();
    for (unsigned step = 0; step < STEPS; step++) {
        guarded<<<1, 1>>>(cell, argc > 1 && step == 333); // must change
        CHECK(cudaGetLastError());
    }
    printf("%u\n", fetch(cell));
}
