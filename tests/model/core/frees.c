// Takes the place of the C library's functions that give memory back.
#include "stale_pins.h"

#include <stdlib.h>

// NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp): glibc's names
void __libc_free(void *buffer);
void *__libc_realloc(void *buffer, size_t bytes);
// NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp)

void free(void *buffer)
{
    stale_pins_note_free(buffer);
    __libc_free(buffer);
}

void *realloc(void *buffer, size_t bytes)
{
    stale_pins_note_free(buffer);
    return __libc_realloc(buffer, bytes);
}
