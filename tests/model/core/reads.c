#include "reads.h"

#include <stdbool.h>

#include "hash.h"
#include "memory.h"
#include "report.h"

enum {
    MOST_DOWNLOADS = 256
};

static struct download {
    const char *start;
    size_t bytes;
} downloads[MOST_DOWNLOADS];
static size_t download_count;
static _Thread_local bool is_in_kernel;
static uint64_t kernel_digest;

static bool was_downloaded(const char *start, size_t bytes)
{
    for (size_t i = 0; i < download_count; i++) {
        if (start >= downloads[i].start && start + bytes <= downloads[i].start + downloads[i].bytes)
            return true;
    }
    return false;
}

void reads_watch(const void *start, size_t bytes)
{
    if (download_count < MOST_DOWNLOADS && !was_downloaded(start, bytes))
        downloads[download_count++] = (struct download){start, bytes};
}

void reads_begin_kernel(void)
{
    is_in_kernel = true;
    kernel_digest = 0;
}

uint64_t reads_end_kernel(void)
{
    is_in_kernel = false;
    return kernel_digest;
}

static bool device_may_write(const void *address)
{
    enum memory_kind kind = memory_kind_of(address, 1);
    return (kind != MEMORY_PAGEABLE && kind != MEMORY_REGISTERED) || was_downloaded(address, 1);
}

#define HOOK(type, name, ...)        \
    type __tsan_##name(__VA_ARGS__); \
    type __tsan_##name(__VA_ARGS__)

HOOK(void, read4, const uint32_t *address)
{
    if (is_in_kernel)
        kernel_digest = hash_step(kernel_digest, *address);
    else if (device_may_write(address))
        report_host_read(*address);
}

HOOK(int, atomic32_fetch_add, int *address, int step)
{
    return __atomic_fetch_add(address, step, __ATOMIC_SEQ_CST);
}

HOOK(char, atomic8_load, const char *address)
{
    return __atomic_load_n(address, __ATOMIC_SEQ_CST);
}

HOOK(long, atomic64_load, const long *address)
{
    return __atomic_load_n(address, __ATOMIC_SEQ_CST);
}

#define IGNORED(name)      \
    HOOK(void, name, void) \
    {                      \
    }

IGNORED(init)
IGNORED(func_entry)
IGNORED(func_exit)
IGNORED(vptr_update)
IGNORED(read1)
IGNORED(read2)
IGNORED(read8)
IGNORED(read16)
IGNORED(read_range)
IGNORED(write1)
IGNORED(write2)
IGNORED(write4)
IGNORED(write8)
IGNORED(write16)
IGNORED(write_range)
