// Its allocator reads the clock under a lock, so the driver must not be called from there.
#include <sys/resource.h>
#include <unistd.h>

#include "kernels.cuh"

extern "C" void *__libc_malloc(size_t bytes);
extern "C" void __libc_free(void *buffer);

static bool reads_clock;
static thread_local volatile bool is_locked;

static void note_use()
{
    struct rusage usage;
    if (is_locked)
        _exit(3);
    is_locked = true;
    if (reads_clock)
        getrusage(RUSAGE_SELF, &usage);
    is_locked = false;
}

extern "C" void *malloc(size_t bytes) noexcept
{
    note_use();
    return __libc_malloc(bytes);
}

extern "C" void free(void *buffer) noexcept
{
    note_use();
    __libc_free(buffer);
}

int main(int count, char **)
{
    int *cell;
    CHECK(cudaMalloc(&cell, sizeof *cell));
    reads_clock = count > 1;
    for (int step = 0; step < 5; step++) {
        bump<<<1, 1>>>(cell);
        CHECK(cudaDeviceSynchronize());
        void *volatile buffer = malloc(1);
        free(buffer);
    }
}
