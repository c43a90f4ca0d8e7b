// For another input, a second thread waits for the device again and again.
#include "steps.cuh"
#include <atomic>
#include <thread>
int main(int argc, char **)
{
    unsigned *cell = new_cell();
    std::atomic<bool> is_done(argc == 1);
    std::thread watcher([&] {
        while (!is_done)
            CHECK(cudaDeviceSynchronize());
    });
    for (unsigned step = 0; step < STEPS; step++) {
        mix<<<1, 2>>>(cell, step);
    }
    is_done = true;
    watcher.join();
    printf("%u\n", fetch(cell));
}
