#include "support/memory.h"

#include <malloc.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

static _Thread_local void (*thread_escape)(void);

void memory_set_escape(void (*escape)(void))
{
    thread_escape = escape;
}

static void *checked(void *block)
{
    if (block)
        return block;
    if (thread_escape)
        thread_escape();
    fputs("cuadvise: out of memory: record a shorter run, or use a larger machine\n", stderr);
    exit(2);
}

// A long run's arrays are gone through many times, and huge pages save page faults and misses in the TLB. A
// block this large has a mapping of its own. All of that gets the advice, or it could no longer grow in
// place.
static void *with_huge_pages(void *block, size_t bytes)
{
    const size_t least_bytes = 32 << 20;
    if (bytes >= least_bytes) {
        size_t header_bytes = (uintptr_t)block % (size_t)getpagesize();
        madvise((char *)block - header_bytes, header_bytes + malloc_usable_size(block), MADV_HUGEPAGE);
    }
    return block;
}

void *allocate(size_t count, size_t item_bytes)
{
    return with_huge_pages(checked(calloc(count > 0 ? count : 1, item_bytes)), count * item_bytes);
}

void *reallocate(void *block, size_t count, size_t item_bytes)
{
    return with_huge_pages(checked(reallocarray(block, count > 0 ? count : 1, item_bytes)),
                           count * item_bytes);
}

char *copy_string(const char *string)
{
    return checked(strdup(string));
}
