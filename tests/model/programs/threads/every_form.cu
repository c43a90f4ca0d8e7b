// Calls that leave their stream out, and ones that give it as 0. The main thread sets up and collects.
#include "team.cuh"
int main()
{
    unsigned *cells[WORKERS], *spares[WORKERS];
    for (int id = 0; id < WORKERS; id++) {
        cells[id] = new_cell();
        spares[id] = new_cell();
    }
    in_threads([&](int id) {
        for (unsigned round = 0; round < ROUNDS; round++) {
            CHECK(cudaMemsetAsync(spares[id], round, 4)); // likely changes
            slow_fold<<<1, 1, 0>>>(cells[id], spares[id]); // likely changes
            slow_mix<<<1, 1, 0, 0>>>(cells[id], id); // likely changes
            CHECK(cudaMemcpy(spares[id], cells[id], 4, cudaMemcpyDeviceToDevice)); // likely changes
            slow_fold<<<1, 1, 0, nullptr>>>(cells[id], spares[id]); // likely changes
            CHECK(cudaMemcpyAsync(spares[id], cells[id], 4, cudaMemcpyDeviceToDevice, NULL)); // likely changes
            slow_fold<<<1, 1>>>(cells[id], spares[id]); // likely changes
        }
    });
    for (unsigned *cell : cells)
        printf("%u\n", fetch(cell));
}
