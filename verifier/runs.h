// Runs the program of the variant in use, and gathers all that the run left.
#pragma once

#include "verifier/workspace.h"

enum {
    NO_DELAYS = -1 // in the place of a seed
};

// The named output files follow these.
enum {
    STANDARD_OUTPUT,
    STANDARD_ERROR,
    FIRST_OUTPUT_FILE,
};

struct run_command {
    const char *text;
    const char *shown; // as the user knows it
    const char *folder;
};

struct delay_report {
    size_t delay_count;
    size_t stream_count;
    const char *problem; // or NULL
};

// Why a report has no delays.
const char *delay_report_excuse(const struct delay_report *report);

struct observation {
    struct process_result process;
    const struct text **outputs; // NULL for a file that was not written
    struct delay_report delays;
    const char *fixes_log; // what the fixes at run time said, or ""
};

// Starts zeroed, but for `workspace`. It owns the outputs, and keeps equal ones once.
struct runner {
    struct workspace *workspace;
    ARRAY(struct text *) outputs;
};

enum step_kind runner_step_kind(int delay_seed);

bool runner_observe(struct runner *runner, const struct run_command *command, int delay_seed,
                    int64_t limit_ns, struct observation *observation, struct error *error);

// Runs the user's check command. `failure` is set to NULL if it passes, and otherwise to what it printed.
bool runner_check(struct runner *runner, const struct run_command *command,
                  const struct observation *expected, const struct observation *actual, const char **failure,
                  struct error *error);

size_t runner_output_count(const struct runner *runner);
const char *runner_output_name(const struct runner *runner, size_t output);
void runner_free(struct runner *runner);
