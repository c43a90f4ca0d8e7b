// Is linked into a program that g++ compiled with -fsanitize=thread, in the place of that sanitizer's
// library. It notes which of the user's functions calls which, and which reads a byte that another wrote. A
// library's code counts as part of the user's function that called it.
//
// The file "functions" has a line "START END NUMBER" for each, and the notes go to "seen". Only globals and
// the heap are watched, which lie at low addresses in a program that is linked with -no-pie.
#include <malloc.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>

enum {
    NOBODY = 0,
    UNWATCHED = 1, // a library's bookkeeping
    MOST_FUNCTIONS = 4096,
    DEEPEST_STACK = 4096,
    CALLS = 1,
    FLOWS = 2,
};

#define WATCHED_BYTES (1ULL << 31)

static struct {
    uintptr_t start;
    uintptr_t end;
    unsigned number;
} ranges[4 * MOST_FUNCTIONS];
static size_t range_count;
static unsigned highest_number;
static unsigned char seen[MOST_FUNCTIONS][MOST_FUNCTIONS];
static uint16_t *writers;
static _Thread_local unsigned stack[DEEPEST_STACK];
static _Thread_local size_t depth;

#pragma GCC diagnostic ignored "-Wmissing-prototypes"
// NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl*,readability-identifier-naming)
void __libc_free(void *memory);
void *__real_memmove(void *destination, const void *source, size_t bytes);
void *__real_memset(void *destination, int value, size_t bytes);

void __tsan_init(void)
{
    if (writers)
        return;
    FILE *list = fopen("functions", "r");
    char line[128];
    while (list && fgets(line, sizeof line, list)) {
        char *rest = line;
        ranges[range_count].start = strtoul(rest, &rest, 10);
        ranges[range_count].end = strtoul(rest, &rest, 10);
        unsigned number = (unsigned)strtoul(rest, &rest, 10);
        if (number >= MOST_FUNCTIONS || range_count + 1 == sizeof ranges / sizeof *ranges)
            abort();
        ranges[range_count++].number = number;
        highest_number = number > highest_number ? number : highest_number;
    }
    writers = mmap(NULL, WATCHED_BYTES * sizeof *writers, PROT_READ | PROT_WRITE,
                   MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (!list || writers == MAP_FAILED)
        abort();
    fclose(list);
}

void __tsan_func_entry(void *caller)
{
    (void)caller;
    uintptr_t place = (uintptr_t)__builtin_return_address(0);
    unsigned outer = stack[depth];
    stack[++depth] = outer;
    for (size_t i = 0; i < range_count; i++) {
        if (place < ranges[i].start || place >= ranges[i].end)
            continue;
        stack[depth] = ranges[i].number;
        seen[outer][ranges[i].number] |= CALLS;
    }
}

void __tsan_func_exit(void)
{
    depth--;
}

static void set_writer(const volatile void *memory, size_t bytes, unsigned writer)
{
    for (uintptr_t at = (uintptr_t)memory; writers && at < WATCHED_BYTES && bytes > 0; at++, bytes--)
        writers[at] = (uint16_t)writer;
}

void __tsan_write_range(const volatile void *memory, size_t bytes)
{
    set_writer(memory, bytes, stack[depth]);
}

void __tsan_read_range(const volatile void *memory, size_t bytes)
{
    for (uintptr_t at = (uintptr_t)memory; writers && at < WATCHED_BYTES && bytes > 0; at++, bytes--)
        seen[writers[at]][stack[depth]] |= FLOWS;
}

void __tsan_vptr_update(void **place, void *table)
{
    set_writer(place, sizeof table, NOBODY);
}

#define ACCESSES(bytes)                    \
    void __tsan_read##bytes(void *memory)  \
    {                                      \
        __tsan_read_range(memory, bytes);  \
    }                                      \
    void __tsan_write##bytes(void *memory) \
    {                                      \
        __tsan_write_range(memory, bytes); \
    }

ACCESSES(1)
ACCESSES(2)
ACCESSES(4)
ACCESSES(8)
ACCESSES(16)

void free(void *memory)
{
    set_writer(memory, malloc_usable_size(memory), NOBODY);
    __libc_free(memory);
}

void *__wrap_memmove(void *destination, const void *source, size_t bytes)
{
    __tsan_read_range(source, bytes);
    __tsan_write_range(destination, bytes);
    return __real_memmove(destination, source, bytes);
}

void *__wrap_memcpy(void *destination, const void *source, size_t bytes)
{
    return __wrap_memmove(destination, source, bytes);
}

void *__wrap_memset(void *destination, int value, size_t bytes)
{
    __tsan_write_range(destination, bytes);
    return __real_memset(destination, value, bytes);
}

#define ATOMICS(bits)                                                                                 \
    uint##bits##_t __tsan_atomic##bits##_load(uint##bits##_t *place)                                  \
    {                                                                                                 \
        __tsan_read_range(place, sizeof *place);                                                      \
        return __atomic_load_n(place, __ATOMIC_SEQ_CST);                                              \
    }                                                                                                 \
    void __tsan_atomic##bits##_store(uint##bits##_t *place, uint##bits##_t value)                     \
    {                                                                                                 \
        __tsan_write_range(place, sizeof *place);                                                     \
        __atomic_store_n(place, value, __ATOMIC_SEQ_CST);                                             \
    }                                                                                                 \
    uint##bits##_t __tsan_atomic##bits##_fetch_add(uint##bits##_t *place, uint##bits##_t value)       \
    {                                                                                                 \
        __tsan_read_range(place, sizeof *place);                                                      \
        __tsan_write_range(place, sizeof *place);                                                     \
        return __atomic_fetch_add(place, value, __ATOMIC_SEQ_CST);                                    \
    }                                                                                                 \
    int __tsan_atomic##bits##_compare_exchange_weak(uint##bits##_t *place, uint##bits##_t *old,       \
                                                    uint##bits##_t value)                             \
    {                                                                                                 \
        return __atomic_compare_exchange_n(place, old, value, 0, __ATOMIC_SEQ_CST, __ATOMIC_SEQ_CST); \
    }

ATOMICS(8)
ATOMICS(32)
ATOMICS(64)
// NOLINTEND(bugprone-reserved-identifier,cert-dcl*,readability-identifier-naming)

__attribute__((destructor)) static void write_notes(void)
{
    FILE *notes = fopen("seen", "w");
    for (unsigned first = 0; first <= highest_number; first++) {
        for (unsigned second = UNWATCHED + 1; first != UNWATCHED && second <= highest_number; second++) {
            if (seen[first][second] & CALLS)
                fprintf(notes, "calls %u %u\n", first, second);
            if (seen[first][second] & FLOWS && first != NOBODY && first != second)
                fprintf(notes, "flows %u %u\n", first, second);
        }
    }
    fclose(notes);
}
