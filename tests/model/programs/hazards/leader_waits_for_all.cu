// With an argument, one thread waits for all, and each then reads its own pinned cell.
#include "team.cuh"
static pthread_barrier_t all_queued;
static pthread_mutex_t turn = PTHREAD_MUTEX_INITIALIZER;
static unsigned total;
static bool other;
static void *work(void *)
{
    unsigned *cell;
    CHECK(cudaMallocHost(&cell, 16));
    CHECK(cudaMemsetAsync(cell, 1, 16, 0));
    for (unsigned round = 0; round < ROUNDS; round++)
        slow_mix<<<1, 1>>>(cell, round);
    pthread_barrier_wait(&all_queued);
    pthread_mutex_lock(&turn);
    if (!other || total == 0)
        CHECK(cudaDeviceSynchronize());
    total += cell[0];
    pthread_mutex_unlock(&turn);
    return nullptr;
}
int main(int argc, char **)
{
    pthread_t threads[WORKERS];
    other = argc > 1;
    CHECK(cudaFree(0));
    pthread_barrier_init(&all_queued, nullptr, WORKERS);
    for (pthread_t &thread : threads)
        pthread_create(&thread, nullptr, work, nullptr);
    for (pthread_t thread : threads)
        pthread_join(thread, nullptr);
    printf("%u\n", total);
}
