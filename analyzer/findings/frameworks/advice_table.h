// The advice for Python programs, by framework and situation. advice.txt holds it, and describes its rows.
#pragma once

#include "support/arena.h"
#include "support/array.h"

// In the place of a framework's name, for the rows that suit any Python program.
#define ANY_FRAMEWORK "python"

struct advice_row {
    const char *framework;
    const char *situation;
    // Shell patterns. All but the first may be NULL.
    const char *kinds;
    const char *copies;
    const char *frames;
    const char *kernels;
    const char *advice;
    // Lines of code, each of which ends in a newline. Both are NULL in the rows for any framework.
    const char *before;
    const char *after;
};

struct advice_table {
    const struct advice_row *items;
    size_t count;
};

// It lives in the arena.
struct advice_table advice_table_read(struct arena *arena);
