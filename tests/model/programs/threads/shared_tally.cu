// All kernels add to one result.
#include "team.cuh"
static __global__ void count(unsigned *cell, unsigned *tally) { unsigned before = tally[0]; pause_2ms(); tally[0] = before + cell[0]; }
int main()
{
    unsigned *common = new_cell(), *cells[WORKERS];
    for (unsigned *&cell : cells)
        cell = new_cell();
    in_threads([&](int id) {
        for (unsigned round = 0; round < ROUNDS; round++)
            count<<<1, 1>>>(cells[id], common); // must stay
    });
    for (unsigned *cell : cells)
        printf("%u\n", fetch(cell) + fetch(common));
}
