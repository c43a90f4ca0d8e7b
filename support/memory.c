#include "support/memory.h"

#include <stdio.h>
#include <string.h>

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

void *allocate(size_t count, size_t item_bytes)
{
    return checked(calloc(count > 0 ? count : 1, item_bytes));
}

void *reallocate(void *block, size_t count, size_t item_bytes)
{
    return checked(reallocarray(block, count > 0 ? count : 1, item_bytes));
}

char *copy_string(const char *string)
{
    return checked(strdup(string));
}
