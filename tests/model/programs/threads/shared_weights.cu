// All kernels are given one buffer, and only read it.
#include "team.cuh"
int main()
{
    unsigned *common = new_cell(), *cells[WORKERS];
    for (unsigned *&cell : cells)
        cell = new_cell();
    in_threads([&](int id) {
        for (unsigned round = 0; round < ROUNDS; round++)
            slow_fold<<<1, 1>>>(cells[id], common); // likely changes
    });
    for (unsigned *cell : cells)
        printf("%u\n", fetch(cell));
}
