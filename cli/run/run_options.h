// The options of `cuadvise run`.
#pragma once

#include "cli/common/reading.h"
#include "cli/common/run_settings.h"

struct run_options {
    struct reading reading;
    struct run_choices choices;
    const char *log_path; // or NULL
    bool prints_environment;
    char **command; // ends with NULL, and may be empty if the environment is printed
};

// The command itself, in run.c.
int command_run(int count, char **arguments);

// Returns GO_ON, or the exit status.
int run_options_read(struct run_options *options, int count, char **arguments);
