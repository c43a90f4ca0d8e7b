// With an argument, the threads leave their work running, and main times it with a download.
#include "team.cuh"
#include <time.h>
static pthread_barrier_t all_queued;
static pthread_mutex_t turn = PTHREAD_MUTEX_INITIALIZER;
static unsigned total;
static bool other;
static void stamp() { timespec now; clock_gettime(CLOCK_MONOTONIC, &now); fprintf(stderr, "seconds %ld\n", (long)now.tv_sec); }
static void *work(void *)
{
    unsigned *cell = new_cell();
    for (unsigned round = 0; round < ROUNDS; round++)
        slow_mix<<<1, 1>>>(cell, round);
    pthread_barrier_wait(&all_queued);
    pthread_mutex_lock(&turn);
    if (!other)
        total += fetch(cell);
    pthread_mutex_unlock(&turn);
    return nullptr;
}
int main(int argc, char **)
{
    pthread_t threads[WORKERS];
    other = argc > 1;
    CHECK(cudaFree(0));
    unsigned *marker;
    CHECK(cudaMalloc(&marker, 16));
    CHECK(cudaMemset(marker, 0, 16));
    pthread_barrier_init(&all_queued, nullptr, WORKERS);
    for (pthread_t &thread : threads)
        pthread_create(&thread, nullptr, work, nullptr);
    for (pthread_t thread : threads)
        pthread_join(thread, nullptr);
    if (other) {
        total += fetch(marker);
        stamp();
    }
    printf("%u\n", total);
}
