// Registered memory that the program frees stays pinned, and a copy may then reach pages that are no longer
// the program's. The model takes the place of free and realloc to see that, and makes such a copy fail.
#pragma once

#include <stdbool.h>

void stale_pins_watch(const void *start);
void stale_pins_forget(const void *start);
void stale_pins_note_free(void *buffer);
bool stale_pins_has(const void *start);
