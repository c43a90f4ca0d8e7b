// With an argument, a signal interrupts malloc, and its handler calls _exit. Another malloc would hang there.
#include <signal.h>
#include <unistd.h>

#include "kernels.cuh"

extern "C" void *__libc_malloc(size_t bytes);

static thread_local volatile bool is_signal_due, is_interrupted;

extern "C" void *malloc(size_t bytes) noexcept
{
    if (is_interrupted)
        _exit(9);
    is_interrupted = is_signal_due;
    if (is_interrupted)
        raise(SIGTERM);
    return __libc_malloc(bytes);
}

int main(int count, char **)
{
    int *cell;
    CHECK(cudaMalloc(&cell, sizeof *cell));
    for (int step = 0; step < 20; step++) {
        bump<<<1, 1>>>(cell);
        CHECK(cudaDeviceSynchronize());
    }
    signal(SIGTERM, [](int) { _exit(3); });
    is_signal_due = count > 1;
    void *volatile block = malloc(100);
    return !block;
}
