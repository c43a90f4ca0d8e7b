// Runs shell commands with a time limit, and puts off the signals that would end us before we have cleaned
// up.
#pragma once

#include <stdbool.h>

#include "support/array.h"
#include "support/error.h"

struct process_request {
    const char *command;
    const char *folder;
    string_array settings; // NAME=VALUE, on top of our environment
    const char *input;     // or NULL for none
    const char *output;
    const char *errors; // or NULL for the same file as the output
    int64_t limit_ns;   // or 0
};

struct process_result {
    int status; // as a shell gives it
    bool timed_out;
    int64_t duration_ns;
};

// Between these two, Ctrl-C and its like only make process_run and check_interruption fail. The signal takes
// its effect in the second.
void interruptions_hold(void);
void interruptions_release(void);
bool check_interruption(struct error *error);

// Interruptions must be held. Whatever the command leaves running in its process group is ended.
bool process_run(const struct process_request *request, struct process_result *result, struct error *error);
