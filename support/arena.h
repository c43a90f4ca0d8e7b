// Memory for many small things that are freed together. A zeroed arena is empty.
#pragma once

#include <stdarg.h>
#include <stddef.h>

struct arena {
    struct arena_block *newest;
};

// Zeroed.
void *arena_allocate(struct arena *arena, size_t count, size_t item_bytes) __attribute__((returns_nonnull));
void *arena_copy(struct arena *arena, const void *start, size_t bytes) __attribute__((returns_nonnull));
char *arena_substring(struct arena *arena, const char *start, size_t length) __attribute__((returns_nonnull));
char *arena_string(struct arena *arena, const char *string) __attribute__((returns_nonnull));
char *arena_format(struct arena *arena, const char *format, ...)
    __attribute__((format(printf, 2, 3), returns_nonnull));
char *arena_format_list(struct arena *arena, const char *format, va_list arguments)
    __attribute__((format(printf, 2, 0)));
void arena_free(struct arena *arena);
