// Runs the user's program, with our standard streams, and waits for it.
#pragma once

#include <stdbool.h>

#include "support/arena.h"
#include "support/array.h"

struct child_result {
    int start_error; // an errno, or 0 if it ran
    int exit_status; // as a shell gives it: 128 and the signal's number, if one ended it
    int signal;
    int pid;
};

// `settings` holds NAME=VALUE strings, which take the place of those in our environment. Signals that ask us
// to end are passed to the program, so that we live to save its recording.
struct child_result child_run(char **arguments, const string_array *settings);

// The same in our own process. Returns only if that fails, with an errno.
int child_become(char **arguments, const string_array *settings);

// Ends us by the same signal as the program, if one ended it, without a second core dump.
void child_imitate_end(const struct child_result *result);

// Says why a program did not start, and returns the exit status for that.
int child_explain_failure(const char *program, int start_error);

// LD_PRELOAD cannot hold a path with a space or a colon. Such a library is named through its descriptor,
// which the program's children can open for as long as we wait.
const char *child_preload_name(struct arena *arena, const char *library);

// Adds the settings that load the library before all others.
void child_add_preload(struct arena *arena, const char *name, string_array *settings);
