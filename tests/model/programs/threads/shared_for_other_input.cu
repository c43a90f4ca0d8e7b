// As private_buffers.cu, but for another input all threads take the buffer of the first.
#include "team.cuh"
static pthread_barrier_t all_queued;
static pthread_mutex_t turn = PTHREAD_MUTEX_INITIALIZER;
static unsigned total, *first_cell;
static bool shares;
static __global__ void slow_add(unsigned *cell) { pause_2ms(); cell[0] += 1; }
static void *work(void *)
{
    unsigned *cell, value;
    CHECK(cudaMalloc(&cell, 16));
    CHECK(cudaMemset(cell, 1, 16));
    pthread_mutex_lock(&turn);
    first_cell = first_cell ? first_cell : cell;
    cell = shares ? first_cell : cell;
    pthread_mutex_unlock(&turn);
    for (unsigned round = 0; round < ROUNDS; round++)
        slow_add<<<1, 1>>>(cell); // likely changes
    pthread_barrier_wait(&all_queued);
    pthread_mutex_lock(&turn);
    CHECK(cudaMemcpy(&value, cell, sizeof value, cudaMemcpyDeviceToHost));
    total += value;
    pthread_mutex_unlock(&turn);
    return nullptr;
}
int main(int argc, char **)
{
    pthread_t threads[WORKERS];
    shares = argc > 1;
    CHECK(cudaFree(0));
    pthread_barrier_init(&all_queued, nullptr, WORKERS);
    for (pthread_t &thread : threads)
        pthread_create(&thread, nullptr, work, nullptr);
    for (pthread_t thread : threads)
        pthread_join(thread, nullptr);
    printf("%u\n", total);
}
