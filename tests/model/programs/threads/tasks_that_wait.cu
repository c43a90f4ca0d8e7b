// Tasks wait for the device and for stream 0, and use the wrapper through which the main thread uploads what they read.
#include "team.cuh"
#include <future>
#include <mutex>
static pthread_barrier_t all_uploaded, all_queued;
static std::mutex turn;
static void upload(unsigned *cell, unsigned value)
{
    CHECK(cudaMemcpy(cell, &value, sizeof value, cudaMemcpyHostToDevice)); // likely changes
}
static unsigned serve(int id, const unsigned *weights, unsigned *cell, unsigned *mirror)
{
    upload(cell, id);
    pthread_barrier_wait(&all_uploaded);
    for (unsigned round = 0; round < ROUNDS; round++)
        slow_fold<<<1, 1>>>(cell, weights); // likely changes
    CHECK(cudaMemcpyAsync(mirror, cell, 4, cudaMemcpyDeviceToHost, 0)); // likely changes
    pthread_barrier_wait(&all_queued);
    std::lock_guard<std::mutex> lock(turn);
    if (id % 2)
        CHECK(cudaDeviceSynchronize()); // likely changes
    else
        CHECK(cudaStreamSynchronize(0)); // likely changes
    return *mirror;
}
int main()
{
    unsigned *weights = new_cell(), *cells[WORKERS], *mirrors[WORKERS];
    upload(weights, 7);
    pthread_barrier_init(&all_uploaded, nullptr, WORKERS);
    pthread_barrier_init(&all_queued, nullptr, WORKERS);
    for (int id = 0; id < WORKERS; id++) {
        cells[id] = new_cell();
        CHECK(cudaMallocHost(&mirrors[id], 4096));
    }
    std::vector<std::future<unsigned>> tasks;
    for (int id = 0; id < WORKERS; id++)
        tasks.push_back(std::async(std::launch::async, serve, id, weights, cells[id], mirrors[id]));
    for (auto &task : tasks)
        printf("%u\n", task.get());
}
