// The kernels pass a value through a device variable, which no recording shows.
#include "team.cuh"
__device__ unsigned scratch;
static __global__ void through(unsigned *cell) { scratch = cell[0] + 1; pause_2ms(); cell[0] = scratch * 3; }
int main()
{
    unsigned *common = new_cell(), *cells[WORKERS];
    for (unsigned *&cell : cells)
        cell = new_cell();
    in_threads([&](int id) {
        for (unsigned round = 0; round < ROUNDS; round++)
            through<<<1, 1>>>(cells[id]); // must stay
    });
    for (unsigned *cell : cells)
        printf("%u\n", fetch(cell) + fetch(common));
}
