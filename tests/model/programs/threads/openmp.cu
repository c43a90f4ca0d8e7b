// The main thread is one of the team, and its set-up and downloads stay in the legacy stream.
#include "team.cuh"
int main()
{
    unsigned *cells[WORKERS];
    for (unsigned *&cell : cells)
        cell = new_cell();
#pragma omp parallel for num_threads(WORKERS)
    for (int id = 0; id < WORKERS; id++) {
        for (unsigned round = 0; round < ROUNDS; round++)
            slow_mix<<<1, 1>>>(cells[id], round); // likely changes
    }
    for (unsigned *cell : cells)
        printf("%u\n", fetch(cell));
}
