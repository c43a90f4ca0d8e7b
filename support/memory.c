#include "support/memory.h"

#include <stdio.h>
#include <string.h>

static void *checked(void *block)
{
    if (!block) {
        fputs("cuadvise: out of memory: record a shorter run, or use a larger machine\n", stderr);
        exit(2);
    }
    return block;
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
