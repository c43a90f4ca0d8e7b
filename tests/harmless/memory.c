// Watched buffers in every kind of memory, and what programs do to them.
#include <pthread.h>
#include <stdatomic.h>
#include <sys/mman.h>

#include "scenario.h"

static void *write_until_told(void *stop)
{
    while (!*(atomic_bool *)stop)
        ((volatile unsigned *)pinned)[0]++;
    return NULL;
}

SCENARIO(write_while_guarding)
{
    atomic_bool stop = false;
    pthread_t writer;
    REQUIRE(pthread_create(&writer, NULL, write_until_told, &stop) == 0);
    for (unsigned round = 0; goes_on(round, 900); round++) {
        REQUIRE(cuMemcpyHtoDAsync(on_device, &pinned[512], 64, NULL) == CUDA_SUCCESS);
        usleep(1);
    }
    stop = true;
    pthread_join(writer, NULL);
}

// The neighbours of a buffer go to a system call that no interposer sees.
SCENARIO(shared_pages)
{
    static struct {
        int before[2];
        unsigned buffer[WORDS];
        int after[2];
    } data;
    unsigned on_stack[WORDS];
    download(data.buffer);
    REQUIRE(pipe(data.before) == 0 && pipe(data.after) == 0);
    download(on_stack);
    REQUIRE(pipe((int *)&on_stack[WORDS / 2]) == 0);
}

SCENARIO(reused_memory)
{
    for (int round = 0; round < ROUNDS; round++) {
        char *buffer = malloc(BYTES);
        download(buffer);
        buffer = realloc(buffer, (size_t)2 * BYTES);
        download(buffer);
        free(buffer);
        buffer = malloc(BYTES);
        REQUIRE(pipe((int *)(buffer + BYTES / 2)) == 0);
        free(buffer);
    }
    char *mapping = mmap(NULL, BYTES, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    download(mapping);
    REQUIRE(mprotect(mapping, BYTES, PROT_READ) == 0);
    sink = (unsigned)mapping[0];
    REQUIRE(pipe((int *)mapping) != 0 && errno == EFAULT);
}

static struct {
    pthread_mutex_t lock;
    unsigned buffer[WORDS];
    pthread_cond_t changed;
    bool is_done;
} guarded_neighbours = {.lock = PTHREAD_MUTEX_INITIALIZER, .changed = PTHREAD_COND_INITIALIZER};

static void *wait_until_done(void *unused)
{
    pthread_mutex_lock(&guarded_neighbours.lock);
    while (!guarded_neighbours.is_done)
        REQUIRE(pthread_cond_wait(&guarded_neighbours.changed, &guarded_neighbours.lock) == 0);
    pthread_mutex_unlock(&guarded_neighbours.lock);
    return unused;
}

SCENARIO(page_shared_with_a_lock)
{
    pthread_t waiter;
    const int rounds = 200;
    REQUIRE(pthread_create(&waiter, NULL, wait_until_done, NULL) == 0);
    for (int round = 1; round <= rounds; round++) {
        pthread_mutex_lock(&guarded_neighbours.lock);
        guarded_neighbours.is_done = round == rounds;
        pthread_cond_signal(&guarded_neighbours.changed);
        download(guarded_neighbours.buffer);
        pthread_mutex_unlock(&guarded_neighbours.lock);
    }
    pthread_join(waiter, NULL);
}

SCENARIO(buffers_that_share_a_page)
{
    unsigned *small[2];
    for (int i = 0; i < 2; i++)
        REQUIRE(cuMemAllocHost((void **)&small[i], sizeof *small[i]) == CUDA_SUCCESS);
    for (unsigned round = 0; round < ROUNDS; round++) {
        launch_store((CUdeviceptr)small[0], round);
        *small[1] = round;
        REQUIRE(cuCtxSynchronize() == CUDA_SUCCESS); //! unknown
        REQUIRE(*small[0] == round && *small[1] == round);
    }
}

SCENARIO(mapped_files)
{
    const int sharings[] = {MAP_SHARED, MAP_PRIVATE};
    int file = fileno(tmpfile());
    unsigned word;
    REQUIRE(ftruncate(file, BYTES) == 0);
    for (unsigned i = 0; i < 2; i++) {
        unsigned *mapping = mmap(NULL, BYTES, PROT_READ | PROT_WRITE, sharings[i], file, 0);
        launch_store(on_device, 7 + i);
        download(mapping);
        REQUIRE(msync(mapping, BYTES, MS_SYNC) == 0);
        REQUIRE(pread(file, &word, sizeof word, 0) == sizeof word && word == 7);
        REQUIRE(mapping[0] == 7 + i);
        download(mapping);
        REQUIRE(munmap(mapping, BYTES) == 0);
    }
}

static void *map_at(void *address, int rights)
{
    return mmap(address, BYTES, rights, MAP_PRIVATE | MAP_ANONYMOUS | (address ? MAP_FIXED : 0), -1, 0);
}

SCENARIO(remapped_memory)
{
    int *mapping = map_at(NULL, PROT_READ | PROT_WRITE);
    download(mapping);
    REQUIRE(mlock(mapping, 4096) == 0 && munlock(mapping, 4096) == 0);
    download(mapping);
    REQUIRE(madvise(mapping, BYTES, MADV_DONTNEED) == 0 && pipe(mapping) == 0);
    download(mapping);
    mapping = mremap(mapping, BYTES, (size_t)64 * BYTES, MREMAP_MAYMOVE);
    REQUIRE(pipe(mapping) == 0);
    download(mapping);
    REQUIRE(munmap(mapping, BYTES) == 0 && map_at(mapping, PROT_READ | PROT_WRITE) == mapping &&
            pipe(mapping) == 0);
    download(mapping);
    REQUIRE(map_at(mapping, PROT_READ) == mapping);
    REQUIRE(read(fileno(fopen("/dev/zero", "r")), mapping, 1) < 0 && errno == EFAULT);
}

// Each has a gap after it, so each guard needs mappings of its own.
SCENARIO(many_pageable_buffers)
{
    const unsigned most = 40000;
    unsigned count = 0;
    const size_t bytes = 4 * (size_t)getpagesize();
    const size_t stride = bytes + (size_t)getpagesize();
    char *all = mmap(NULL, most * stride, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    launch_store(on_device, 3);
    for (; goes_on(count, most); count++)
        REQUIRE(cuMemcpyDtoHAsync(all + count * stride, on_device, bytes, NULL) == CUDA_SUCCESS);
    REQUIRE(cuCtxSynchronize() == CUDA_SUCCESS);
    REQUIRE(mprotect((void *)forbidden_page(), 1, PROT_READ) == 0);
    for (size_t i = 0; i < count; i++)
        REQUIRE(all[i * stride] == 3);
}

SCENARIO(many_pinned_buffers)
{
    static unsigned *buffers[20000];
    unsigned count = 0;
    for (; goes_on(count, sizeof buffers / sizeof buffers[0]); count++) {
        REQUIRE(cuMemAllocHost((void **)&buffers[count], 256) == CUDA_SUCCESS);
        launch_store((CUdeviceptr)buffers[count], count);
    }
    REQUIRE(cuCtxSynchronize() == CUDA_SUCCESS);
    for (unsigned i = 0; i < count; i++)
        REQUIRE(*buffers[i] == i);
}

// As on a system with HMM or ATS. The GPU obeys a mapping's rights, as a system call does.
SCENARIO(kernel_uses_pageable_memory)
{
    int *buffer = malloc(BYTES);
    REQUIRE(cuMemcpyHtoDAsync(on_device, buffer, BYTES, NULL) == CUDA_SUCCESS);
    REQUIRE(pipe(buffer + WORDS / 2) == 0);
    download(buffer);
    launch_store((CUdeviceptr)buffer, 1);
    REQUIRE(pipe(buffer + WORDS / 2) == 0);
    download(buffer);
    REQUIRE(pipe(buffer + WORDS / 2) == 0);
    free(buffer);
}
