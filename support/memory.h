// Allocation that does not fail: without memory, the command ends with a message and status 2.
#pragma once

#include <stddef.h>
#include <stdlib.h>

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

// Zeroed.
void *allocate(size_t count, size_t item_bytes) __attribute__((returns_nonnull));
void *reallocate(void *block, size_t count, size_t item_bytes) __attribute__((returns_nonnull));
char *copy_string(const char *string) __attribute__((returns_nonnull));

// For a library, which may not end the process: when memory runs out on the calling thread, `escape` is
// called instead, and must not return. NULL takes that back.
void memory_set_escape(void (*escape)(void));
