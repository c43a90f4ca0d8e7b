// A temporary folder for a test program, which is the current folder while it runs, and commands run in it.
#pragma once

#include "support/arena.h"

// For cmocka_run_group_tests.
int scratch_enter(void **state);
int scratch_leave(void **state);

// Strings from these live until the folder is left.
extern struct arena scratch_arena;

void scratch_write(const char *path, const char *contents);
const char *scratch_read(const char *path);

struct command_result {
    int status;         // as a shell gives it
    const char *output; // standard output and standard error
};

struct command_result scratch_run(const char *format, ...) __attribute__((format(printf, 1, 2)));
