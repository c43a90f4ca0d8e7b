// Fills and copies on the device go into the graph, and their buffers change places.
#include "steps.cuh"
#include <utility>
int main(int argc, char **)
{
    unsigned *cell = new_cell();
    unsigned *left = new_cell(), *right = new_cell();
    for (unsigned step = 0; step < STEPS; step++) {
        CHECK(cudaMemset(left, step, 4)); // must change
        fold<<<1, 1>>>(left, cell); // must change
        CHECK(cudaMemcpyAsync(right, left, 4, cudaMemcpyDeviceToDevice)); // must change
        fold<<<1, 1>>>(cell, right); // must change
        if (argc > 1)
            std::swap(left, right);
    }
    printf("%u\n", fetch(cell));
}
