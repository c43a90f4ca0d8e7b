// Each thread hands its buffer to the next without a wait, so only the stream orders their kernels.
#include "team.cuh"
int main()
{
    unsigned *cells[WORKERS];
    pthread_barrier_t all_queued;
    pthread_barrier_init(&all_queued, nullptr, WORKERS);
    for (unsigned *&cell : cells)
        cell = new_cell();
    in_threads([&](int id) {
        for (unsigned round = 0; round < ROUNDS; round++) {
            slow_mix<<<1, 1>>>(cells[(id + round) % WORKERS], round); // must stay
            pthread_barrier_wait(&all_queued);
        }
    });
    for (unsigned *cell : cells)
        printf("%u\n", fetch(cell));
}
