// For the programs in threads/. The model has one clock for all threads, so they give all their work before any waits.
#include "steps.cuh"
#include <pthread.h>
#include <thread>
#include <vector>
enum { WORKERS = 3, ROUNDS = 60 };
__device__ static void pause_2ms() { for (long long t = clock64(); clock64() - t < 4000000;) {} }
static __global__ void slow_mix(unsigned *cell, unsigned with) { pause_2ms(); cell[0] = cell[0] * 31 + with; }
static __global__ void slow_fold(unsigned *cell, const unsigned *other) { pause_2ms(); cell[0] = cell[0] * 17 + other[0]; }
template <class Work> static void in_threads(Work work)
{
    std::vector<std::thread> threads;
    for (int id = 0; id < WORKERS; id++)
        threads.emplace_back(work, id);
    for (std::thread &thread : threads)
        thread.join();
}
