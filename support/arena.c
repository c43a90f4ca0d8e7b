#include "support/arena.h"

#include <string.h>

#include "support/array.h"
#include "support/text.h"

enum {
    BLOCK_UNITS = 2048
};

struct arena_block {
    struct arena_block *older;
    size_t units;
    size_t used_units;
    max_align_t room[];
};

void *arena_allocate(struct arena *arena, size_t count, size_t item_bytes)
{
    size_t units = count * item_bytes / sizeof(max_align_t) + 1;
    struct arena_block *block = arena->newest;
    if (!block || block->units - block->used_units < units) {
        size_t block_units = GREATER(units, BLOCK_UNITS);
        block = allocate(1, sizeof *block + block_units * sizeof(max_align_t));
        block->older = arena->newest;
        block->units = block_units;
        arena->newest = block;
    }
    block->used_units += units;
    return &block->room[block->used_units - units];
}

void *arena_copy(struct arena *arena, const void *start, size_t bytes)
{
    return memcpy(arena_allocate(arena, bytes, 1), start, bytes);
}

char *arena_substring(struct arena *arena, const char *start, size_t length)
{
    return memcpy(arena_allocate(arena, length + 1, 1), start, length);
}

char *arena_string(struct arena *arena, const char *string)
{
    return arena_substring(arena, string, strlen(string));
}

char *arena_format_list(struct arena *arena, const char *format, va_list arguments)
{
    struct text text = {0};
    text_format_list(&text, format, arguments);
    char *result = arena_string(arena, text_string(&text));
    text_free(&text);
    return result;
}

char *arena_format(struct arena *arena, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *result = arena_format_list(arena, format, arguments);
    va_end(arguments);
    return result;
}

void arena_free(struct arena *arena)
{
    while (arena->newest) {
        struct arena_block *block = arena->newest;
        arena->newest = block->older;
        free(block);
    }
}
