// All kernels write one buffer, which is never downloaded.
#include "team.cuh"
static __global__ void through(unsigned *cell, unsigned *scratch) { scratch[0] = cell[0] + 1; pause_2ms(); cell[0] = scratch[0] * 3; }
int main()
{
    unsigned *common = new_cell(), *cells[WORKERS];
    for (unsigned *&cell : cells)
        cell = new_cell();
    in_threads([&](int id) {
        for (unsigned round = 0; round < ROUNDS; round++)
            through<<<1, 1>>>(cells[id], common); // must stay
    });
    for (unsigned *cell : cells)
        printf("%u\n", fetch(cell));
}
