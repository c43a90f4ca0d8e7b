// An argument throws, so that a launch with too many threads is not made at first.
#include <vector>
#include <stdexcept>
#include "steps.cuh"

int main(int argc, char **)
{
    unsigned *cell = new_cell();
    std::vector<unsigned> values(4, 1);
    int refused = 0;
    for (unsigned step = 0; step < STEPS; step++) {
        mix<<<1, 2>>>(cell, step);
        try {
            mix<<<1, argc > 1 && step % 100 == 99 ? 2000 : 2>>>(cell, values.at(argc > 1 && step == 299 ? 9 : 0));
        } catch (const std::out_of_range &) {
        }
        refused += cudaGetLastError() != cudaSuccess;
    }
    printf("%d\n", refused);
    printf("%u\n", fetch(cell));
}
