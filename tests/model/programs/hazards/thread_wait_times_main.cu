// With an argument, main times a warm-up of its own, with the wait that the threads use.
#include "team.cuh"
#include <time.h>
static pthread_barrier_t all_queued;
static pthread_mutex_t turn = PTHREAD_MUTEX_INITIALIZER;
static unsigned total;
static void finish() { CHECK(cudaDeviceSynchronize()); }
static void *work(void *)
{
    unsigned *cell, value;
    CHECK(cudaMalloc(&cell, 16));
    CHECK(cudaMemset(cell, 1, 16));
    for (unsigned round = 0; round < ROUNDS; round++)
        slow_mix<<<1, 1>>>(cell, round);
    pthread_barrier_wait(&all_queued);
    pthread_mutex_lock(&turn);
    finish();
    CHECK(cudaMemcpy(&value, cell, sizeof value, cudaMemcpyDeviceToHost));
    total += value;
    pthread_mutex_unlock(&turn);
    return nullptr;
}
int main(int argc, char **)
{
    pthread_t threads[WORKERS];
    CHECK(cudaFree(0));
    if (argc > 1) {
        unsigned *scratch;
        timespec end;
        CHECK(cudaMalloc(&scratch, 16));
        CHECK(cudaMemset(scratch, 0, 16));
        slow_mix<<<1, 1>>>(scratch, 1);
        finish();
        clock_gettime(CLOCK_MONOTONIC, &end);
        fprintf(stderr, "seconds %ld\n", (long)end.tv_sec);
    }
    pthread_barrier_init(&all_queued, nullptr, WORKERS);
    for (pthread_t &thread : threads)
        pthread_create(&thread, nullptr, work, nullptr);
    for (pthread_t thread : threads)
        pthread_join(thread, nullptr);
    printf("%u\n", total);
}
