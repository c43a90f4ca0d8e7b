// Macros make the calls, for the threads and for the main thread alike.
#include "team.cuh"
#define CLEAR(cell) CHECK(cudaMemset(cell, 2, 4)) // likely changes
#define FINISH() CHECK(cudaDeviceSynchronize()) // likely changes
int main()
{
    unsigned *cells[WORKERS], *spares[WORKERS], *mirrors[WORKERS], results[WORKERS];
    pthread_barrier_t all_queued;
    pthread_mutex_t turn = PTHREAD_MUTEX_INITIALIZER;
    pthread_barrier_init(&all_queued, nullptr, WORKERS);
    for (int id = 0; id < WORKERS; id++) {
        cells[id] = new_cell();
        spares[id] = new_cell();
        CHECK(cudaMallocHost(&mirrors[id], 4096));
        CLEAR(cells[id]);
    }
    FINISH();
    in_threads([&](int id) {
        for (unsigned round = 0; round < ROUNDS; round++) {
            CLEAR(spares[id]);
            slow_fold<<<1, 1>>>(spares[id], cells[id]); // likely changes
            slow_fold<<<1, 1>>>(cells[id], spares[id]); // likely changes
        }
        CHECK(cudaMemcpyAsync(mirrors[id], cells[id], 4, cudaMemcpyDeviceToHost)); // likely changes
        pthread_barrier_wait(&all_queued);
        pthread_mutex_lock(&turn);
        FINISH();
        results[id] = *mirrors[id];
        pthread_mutex_unlock(&turn);
    });
    for (unsigned result : results)
        printf("%u\n", result);
}
