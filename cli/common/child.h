// Runs the program that is recorded, with our standard streams, and waits for it.
#pragma once

#include <stdbool.h>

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

// Ends us by the same signal as the program, if one ended it, without a second core dump.
void child_imitate_end(const struct child_result *result);
