// Each thread allocates its own buffer, so the source shows that they are apart.
#include "team.cuh"
static pthread_barrier_t all_queued;
static pthread_mutex_t turn = PTHREAD_MUTEX_INITIALIZER;
static unsigned total;
static void *work(void *)
{
    unsigned *cell, value;
    CHECK(cudaMalloc(&cell, 16));
    CHECK(cudaMemset(cell, 1, 16)); // must change
    for (unsigned round = 0; round < ROUNDS; round++)
        slow_mix<<<1, 1>>>(cell, round); // must change
    pthread_barrier_wait(&all_queued);
    pthread_mutex_lock(&turn);
    CHECK(cudaDeviceSynchronize()); // must change
    CHECK(cudaMemcpy(&value, cell, sizeof value, cudaMemcpyDeviceToHost)); // must change
    total += value;
    pthread_mutex_unlock(&turn);
    return nullptr;
}
int main()
{
    pthread_t threads[WORKERS];
    CHECK(cudaFree(0));
    pthread_barrier_init(&all_queued, nullptr, WORKERS);
    for (pthread_t &thread : threads)
        pthread_create(&thread, nullptr, work, nullptr);
    for (pthread_t thread : threads)
        pthread_join(thread, nullptr);
    printf("%u\n", total);
}
